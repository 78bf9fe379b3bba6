#include "backends/rocm/plan/control.hpp"

#include <fmt/format.h>

#include <array>

#include "backends/rocm/operators/definition.hpp"
#include "ir/editor.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::rocm {
namespace {

using ir::OperandId;
using ir::OperatorId;

/// No dialect declares it, so it keeps the type that it is given. No file can spell the overload.
constexpr std::string_view kMeasure = "Measure";
constexpr std::string_view kOverload = "\xFF";

bool needs_measuring(ir::Graph& graph, OperandId value) {
  if (value == OperandId::none || graph.constant(value) != nullptr || is_made_of_sizes(graph, value)) return false;
  const std::optional<ir::Extents> extents = graph.shapes().extents(graph.type(value).shape);
  return is_integer(graph.type(value).element) && extents && ir::element_count(*extents) <= ir::kMostContents;
}

/// Where its unknown elements come from. Two shapes that are made of one number then share its symbol.
OperandId source_of(ir::Graph& graph, OperandId value) {
  static constexpr auto kMoves =
      std::to_array<std::string_view>({"Concat", "Identity", "Reshape", "Squeeze", "Unsqueeze"});
  const OperatorId id = graph.producer(value);
  if (graph.kind_of(id).schema == nullptr || std::ranges::count(kMoves, graph.kind_of(id).name()) == 0) return value;
  for (const OperandId input : graph.inputs(id)) {
    if (needs_measuring(graph, input)) return source_of(graph, input);
  }
  return value;
}

void measure(ir::Graph& graph, OperandId value, bool may_be_negative) {
  const OperatorId id = graph.add({.kind = graph.unknown_kind("", kMeasure, kOverload),
                                   .inputs = std::array{value},
                                   .region = graph[graph.producer(value)].region});
  const OperandId result = graph.output(id);
  ir::Editor(graph).replace_uses(value, result);
  graph.set_input(id, 0, value);
  std::vector<ir::Dim> symbols;
  for (std::int64_t at = 0; at < count_of(graph, value).fixed(); ++at) {
    const std::string name = fmt::format("{}[{}]", graph.name(value), at);
    symbols.push_back(graph.shapes().symbol(name, {may_be_negative ? -INT32_MAX : 0, INT32_MAX}, index(result) + 1));
  }
  ir::Type type = graph.type(value);
  type.contents = graph.shapes().intern(symbols);
  graph.set_type(result, type);
}

bool measure_first(ir::Graph& graph, Structure wanted) {
  for (const OperatorId id : graph.sorted()) {
    for (std::size_t at = 0; at < graph.inputs(id).size(); ++at) {
      if (structure_of(graph, id, at) != wanted || !needs_measuring(graph, graph.input(id, at))) continue;
      measure(graph, source_of(graph, graph.input(id, at)), wanted == Structure::offsets);
      return true;
    }
  }
  return false;
}

}  // namespace

Control control_of(const ir::Graph& graph, OperatorId id) {
  const ir::Kind& kind = graph.kind_of(id);
  if (kind.schema == nullptr)
    return kind.spelling == kMeasure && kind.overload == kOverload ? Control::measure : Control::none;
  if (!kind.domain.empty()) return Control::none;
  return kind.name() == "If" ? Control::branch : kind.name() == "Loop" ? Control::loop : Control::none;
}

std::vector<ir::RegionId> regions_of(const ir::Graph& graph, OperatorId id) {
  const auto region = [&](std::string_view name) { return std::get<ir::RegionId>(graph.attribute(id, name).value()); };
  switch (control_of(graph, id)) {
    case Control::branch: return {region("then_branch"), region("else_branch")};
    case Control::loop: return {region("body")};
    default: return {};
  }
}

bool measure_sizes(ir::Graph& graph) {
  bool has_measured = false;
  // One symbol may settle what later operators need. A number that is both a size and an offset is never negative.
  for (; measure_first(graph, Structure::sizes) || measure_first(graph, Structure::offsets); has_measured = true)
    ir::infer_types(graph);
  return has_measured;
}

}  // namespace regraft::rocm
