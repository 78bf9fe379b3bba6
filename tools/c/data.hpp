// Tensors, types and data, between the C API's form and the graph's.
#pragma once

#include "tools/c/errors.hpp"
#include <regraft/engine/match.hpp>

namespace regraft::c {

ir::ElementType element_type(const char* name);
/// A view of the caller's memory. Throws for strings.
ir::Tensor view_of(const RegraftTensor& tensor);
ir::Tensor copy_of(const RegraftTensor& tensor);
/// Its unknown sizes belong to `value`.
ir::Type type_of(const RegraftType& type, ir::Graph& graph, ir::OperandId value);
/// `declared` is null for an operator that no dialect has. An empty list is then one of integers.
ir::AttributeValue attribute_of(const RegraftDatum& datum, const ir::AttributeSchema* declared, ir::Graph& graph);
/// Throws unless it has that type.
engine::Value value_of(const RegraftDatum& datum, grammar::Type type, engine::Match& m);

/// Each throws unless the graph has one of that number.
ir::OperatorId operator_id(const ir::Graph& graph, std::int64_t id);
ir::OperandId operand_id(const ir::Graph& graph, std::int64_t id);
ir::RegionId region_id(const ir::Graph& graph, std::int64_t id);

/// Describes parts of a graph to a host. All that it gives points into the graph or the arena.
class Exporter {
 public:
  Exporter(const ir::Graph& graph, ir::Arena& arena) : graph_(graph), arena_(arena) {}

  const char* text(std::string_view view);
  const RegraftTensor* tensor(const ir::Tensor& held);
  RegraftType type(const ir::Type& known);
  RegraftDatum datum(const engine::Value& value);
  RegraftDatum datum(const ir::AttributeValue& value, const ir::AttributeSchema* declared);

  template <class Items, class Convert>
  auto array(const Items& items, const Convert& convert) {
    const auto converted = arena_.make<decltype(convert(*items.begin()))>(items.size());
    std::ranges::transform(items, converted.begin(), convert);
    return converted.data();
  }
  template <class Id>
  const RegraftId* ids(std::span<const Id> items) {
    return array(items, [](Id id) { return ir::index(id); });
  }

 private:
  const ir::Graph& graph_;
  ir::Arena& arena_;
};

}  // namespace regraft::c
