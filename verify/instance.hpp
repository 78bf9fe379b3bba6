// A small graph to try a rule on, in a form that is easy to copy and to change.
#pragma once

#include <map>
#include <optional>

#include "verify/operator_name.hpp"
#include "verify/values.hpp"
#include <regraft/ir/evaluation.hpp>

namespace regraft::verify {

/// One result of an earlier node, or an absent input.
struct Use {
  int node = -1;
  std::uint32_t output = 0;

  explicit operator bool() const { return node >= 0; }
  friend bool operator==(Use, Use) = default;
};

/// What a value is at run time.
struct ConcreteType {
  ElementType type = ElementType::f32;
  Extents shape;
};

using Setting = std::variant<ir::AttributeValue, Tensor>;

/// Its operators are the nodes that nothing else needs.
struct Subgraph {
  std::vector<Use> results;
  std::vector<Use> arguments;
};

/// An operator if it has a schema, and otherwise a leaf: a constant, or an input with a sample of its value.
struct Node {
  Tensor value;
  bool is_input = false;
  bool is_argument = false;  ///< Of a subgraph. The sample then only gives its type.
  bool hides_rank = false;
  bool hides_type = false;
  /// By axis, and 0 where it is fixed. Two axes have one symbol if they have the same size and the same number here.
  std::map<std::size_t, int> symbols;

  const ir::Dialect* dialect = nullptr;
  /// It names the inputs and attributes. The instance's version of the dialect may have another.
  const ir::Schema* schema = nullptr;
  std::vector<Use> inputs;
  std::map<std::string, Setting> attributes;
  std::map<std::string, Subgraph> branches;
  /// One for each output, as of the last `annotate`.
  std::vector<ConcreteType> results;

  [[nodiscard]] bool is_leaf() const { return schema == nullptr; }
  [[nodiscard]] bool is(const OperatorName& op) const { return dialect == op.dialect && schema->name == op.name; }
  [[nodiscard]] Use input(std::size_t position) const { return position < inputs.size() ? inputs[position] : Use{}; }
  void set_input(std::size_t position, Use use);
  /// Gives an input the very type of its sample.
  void reveal();
};

struct Instance {
  std::vector<Node> nodes;  ///< Each after those that it reads.
  std::vector<Use> outputs;
  std::optional<int> version;                     ///< Of each dialect that has it. Otherwise the newest is meant.
  std::map<std::string, std::string> parameters;  ///< Of the rule, as a `test` line spells them.

  Use add(Node node);
  [[nodiscard]] ConcreteType layout(Use use) const;
  /// Through the input or the attribute that `is shape`. False if it has none. The operator must not be among `nodes`.
  bool set_result_shape(Node& op, const Extents& shape);
  /// Orders the nodes, which may have been added in any order, and drops those that no output needs.
  void tidy();
  /// Whether an operator takes a shape, or the like, from this node. A large number there may ask for a huge result.
  [[nodiscard]] bool decides_shape(std::size_t node) const;
  /// The elements of its largest leaf or result.
  [[nodiscard]] std::int64_t largest_value() const;
  /// Of all the leaves.
  [[nodiscard]] std::int64_t element_count() const;
  [[nodiscard]] eval::Inputs samples() const;
};

/// The most elements that an instance's leaves may have, and any one result.
inline constexpr std::int64_t kMostElements = 1 << 19;

/// The schema that is in force at an instance's version, or null if that has none of the same name.
const ir::Schema* schema_at(const ir::Dialect& dialect, std::string_view name, std::optional<int> version);

struct Realisation {
  [[nodiscard]] bool is_valid() const { return has_allowed_types && meets_conditions; }

  ir::Graph graph;
  std::vector<ir::OperatorId> operators;  ///< By node.
  bool has_allowed_types = true;
  bool meets_conditions = true;
  ir::ElementTypeSet foreign_types;  ///< Those that some operator has, and its schema does not list.
};

/// Nothing if inference finds the graph invalid, or if it is too large. `fault` then gets the first node to blame.
std::optional<Realisation> realise(const Instance& instance, const std::shared_ptr<const ir::Dialects>& dialects,
                                   std::optional<std::size_t>* fault = nullptr);
/// Updates the layouts of the results.
void annotate(Instance& instance, const Realisation& realisation);
/// The run-time size of each of the graph's symbols.
std::map<std::string, std::int64_t, std::less<>> symbol_sizes(const Instance& instance, const Realisation& realisation);

/// With small sizes for the graph's symbols. Throws if an input is too large, or of a type that has no test values.
Instance capture(ir::Graph& graph, Random& random);

/// As the start of a `test` line: `(x: f32[n]) Neg(x)`.
std::string show_graph(ir::Graph& graph);

}  // namespace regraft::verify
