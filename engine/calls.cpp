#include "engine/calls.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/editor.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::engine {
namespace {

using ir::Graph;
using ir::OperandId;
using ir::OperatorId;
using ir::RegionId;

/// `none` unless it has one subgraph, which fits its inputs and outputs.
RegionId callee_of(const Graph& graph, OperatorId id) {
  if (graph.regions(id).size() != 1 || std::ranges::count(graph.inputs(id), OperandId::none) > 0) return RegionId::none;
  const RegionId region = graph.regions(id).front();
  const bool fits =
      graph[region].inputs.size() == graph[id].input_count && graph.outputs(region).size() == graph[id].output_count;
  return fits ? region : RegionId::none;
}

/// The region's own operators on which its results depend, each after its inputs.
std::vector<OperatorId> in_order(const Graph& graph, RegionId region) {
  std::vector<OperatorId> order;
  std::unordered_set<OperatorId> opened;
  for (std::vector stack{std::pair(graph[region].output, false)}; !stack.empty();) {
    const auto [id, is_ready] = stack.back();
    stack.pop_back();
    if (is_ready) {
      if (graph[id].region == region && graph[id].kind > ir::KindId::constant) order.push_back(id);
    } else if (graph.encloses(region, graph[id].region) && opened.insert(id).second) {
      stack.emplace_back(id, true);
      graph.for_each_dependency(id, [&](OperatorId needed) { stack.emplace_back(needed, false); });
    }
  }
  return order;
}

bool infer_call(Graph& graph, OperatorId id, std::span<ir::Type> results) {
  const RegionId region = callee_of(graph, id);
  if (region == RegionId::none) return false;
  for (std::size_t at = 0; at < graph[id].input_count; ++at)
    graph.set_type(graph[region].inputs[at], graph.type(graph.input(id, at)));
  for (const OperatorId member : in_order(graph, region)) ir::infer(graph, member);
  std::ranges::transform(graph.outputs(region), results.begin(), [&](OperandId value) { return graph.type(value); });
  return true;
}

std::vector<OperandId> stage_copy(Graph& graph, OperatorId id) {
  const RegionId region = callee_of(graph, id);
  if (region == RegionId::none || !graph.is_pure(id)) return {};
  const std::vector<OperatorId> members = in_order(graph, region);
  if (std::ranges::any_of(members, [&](OperatorId member) { return !graph.regions(member).empty(); })) return {};
  std::unordered_map<OperandId, OperandId> copies;
  for (std::size_t at = 0; at < graph[id].input_count; ++at)
    copies.emplace(graph[region].inputs[at], graph.input(id, at));
  const auto copied = [&](std::span<const OperandId> values) {
    std::vector<OperandId> result;
    for (const OperandId value : values) result.push_back(copies.try_emplace(value, value).first->second);
    return result;
  };
  for (const OperatorId member : members) {
    const ir::Operator original = graph[member];
    const OperatorId copy = ir::Editor(graph).stage(
        {original.kind, copied(graph.inputs(member)), original.attributes, original.output_count, graph[id].region});
    for (std::uint32_t position = 0; position < original.output_count; ++position) {
      const OperandId old = graph.output(member, position);
      graph.set_type(graph.output(copy, position), graph.type(old));
      if (graph[old].omitted) graph.omit(graph.output(copy, position));
      copies.emplace(old, graph.output(copy, position));
    }
  }
  return copied(graph.outputs(region));
}

}  // namespace

void define_as_call(ir::Schema& schema) {
  schema.infer = infer_call;
  schema.body = stage_copy;
}

}  // namespace regraft::engine
