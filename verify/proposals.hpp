// Likely attributes and operands for an operator, going by their names and by what it already reads.
#pragma once

#include "verify/instance.hpp"
#include "verify/subject.hpp"

namespace regraft::verify {

/// A proposal may be invalid. Inference and the evaluator weed those out.
class Proposer {
 public:
  Proposer(const Subject& rule, Random& source) : subject(rule), random(source) {}

  ElementType type(ir::ElementTypeSet allowed = ir::ElementTypeSet::all());
  std::int64_t size();
  Extents shape(std::size_t rank);
  /// Often one that the rule mentions, or that is near one.
  double number();
  std::optional<int> opset();
  /// One that the rule mentions, or else any.
  OperatorName operator_name();

  Tensor constant(const Layout& layout);
  Node leaf(const Layout& layout, bool is_input);
  /// The layout for an input, which is `preferred` as far as the operator leaves it free.
  Layout operand_layout(const Instance& instance, const Node& op, std::size_t position, const Layout& preferred);
  Node operand(const Instance& instance, const Node& op, std::size_t position, const Layout& layout, bool is_input);
  std::optional<Setting> attribute(const Instance& instance, const Node& op, const ir::AttributeSchema& declared);
  /// Sets the rule's parameters that have no default, and makes lists of kinds and types name the instance's own.
  void set_parameters(Instance& instance);

  const Subject& subject;
  Random& random;
  std::optional<std::int64_t> only_size;

 private:
  Extents broadcastable(Extents shape);
  Extents operand_shape(const Instance& instance, const Node& op, std::size_t position, const Extents& preferred);
  std::string text(std::string_view attribute);
};

}  // namespace regraft::verify
