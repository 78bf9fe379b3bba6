// Likely attributes and operands for an operator. They come from its schema, from what it reads already, from the text
// of the rule and of its body, and from its dialect's advisor.
#pragma once

#include "verify/site.hpp"
#include "verify/subject.hpp"

namespace regraft::verify {

/// A proposal may be invalid. Inference and the evaluator weed those out.
class Proposer {
 public:
  Proposer(const Subject& rule, Random& source) : subject(rule), random(source) {}

  ElementType type(ir::ElementTypeSet allowed = ir::ElementTypeSet::all());
  std::int64_t size();
  Extents shape(std::size_t rank);
  Extents broadcastable(Extents shape);
  /// Often one that is mentioned, or that is near one.
  double number();
  /// One from the rule, or from the definition of one of its operators, or of this one.
  std::optional<double> mentioned_number(const Node* op = nullptr);
  std::optional<int> version();
  /// One that the rule mentions, or else any.
  OperatorName operator_name();

  Tensor constant(const ConcreteType& layout);
  Node leaf(const ConcreteType& layout, bool is_input);
  /// The layout for an input, which is `preferred` as far as the operator leaves it free.
  ConcreteType operand_layout(const Instance& instance, const Node& op, std::size_t position,
                              const ConcreteType& preferred);
  Node operand(const Instance& instance, const Node& op, std::size_t position, const ConcreteType& layout,
               bool is_input);
  std::optional<Setting> attribute(const Instance& instance, const Node& op, const ir::AttributeSchema& declared);
  /// Sets the rule's parameters that have no default, and makes lists of kinds and types name the instance's own.
  void set_parameters(Instance& instance);

  const Subject& subject;
  Random& random;
  std::optional<std::int64_t> only_size;

 private:
  Extents operand_shape(const ArgumentSite& site, std::size_t position, const Extents& preferred);
  Extents guess_operand_shape(const ArgumentSite& site, std::size_t position, const Extents& other);

  std::optional<Setting> as_in_body(const ArgumentSite& site, const ir::AttributeSchema& declared);
  std::optional<Setting> as_elsewhere(const ArgumentSite& site, const ir::AttributeSchema& declared);
  std::int64_t integer(const ArgumentSite& site, const ir::AttributeSchema& declared);
  std::int64_t any_integer(const ArgumentSite& site);
  Extents integers(const ArgumentSite& site, const ir::AttributeSchema& declared);
  float real(const ArgumentSite& site, const ir::AttributeSchema& declared);
  std::string text(const ArgumentSite& site, const ir::AttributeSchema& declared);
};

}  // namespace regraft::verify
