// Finds the operators that are out of the reach of rules.
#include "engine/transaction.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::engine {
namespace {

std::vector<bool> find_written(ir::Graph& graph) {
  const auto writes = [&](KindId kind) { return graph[kind].traits.has(ir::Trait::writes); };
  const auto is_written_here = [&](std::uint32_t kind) {
    return writes(KindId{kind}) && graph.operator_count(KindId{kind}) > 0;
  };
  if (std::ranges::none_of(std::views::iota(0U, static_cast<std::uint32_t>(graph.kind_count())), is_written_here))
    return {};

  std::vector<bool> pinned(graph.operator_limit());
  std::vector<bool> written(graph.operand_limit());
  std::vector<OperandId> pending;
  const auto pin = [&](OperatorId id) {
    if (pinned[ir::index(id)]) return;
    pinned[ir::index(id)] = true;
    // Through a view, a write reaches the values on both sides.
    if (!writes(graph[id].kind) && !graph.kind_of(id).traits.has(ir::Trait::view)) return;
    std::ranges::copy_if(graph.inputs(id), std::back_inserter(pending), [](OperandId input) { return present(input); });
    std::ranges::copy(graph.outputs(id), std::back_inserter(pending));
  };
  for (const OperatorId id : graph.sorted()) {
    if (writes(graph[id].kind)) pin(id);
  }
  while (!pending.empty()) {
    const OperandId value = pending.back();
    pending.pop_back();
    if (written[ir::index(value)]) continue;
    written[ir::index(value)] = true;
    pin(graph.producer(value));
    graph.for_each_reader(value, pin);
  }
  return pinned;
}

bool would_fail(ir::Graph& graph, OperatorId id) {
  // A rewrite may have told more of these than inference can.
  std::vector<std::pair<OperandId, ir::Type>> known;
  for (const OperandId output : graph.outputs(id)) known.emplace_back(output, graph.type(output));
  const bool is_valid = ir::infer(graph, id).valid;
  for (const auto& [output, type] : known) graph.set_type(output, type);
  return !is_valid;
}

/// Whether the inputs already say which subgraph runs, so that the others are about to go.
bool is_decided(const ir::Graph& graph, OperatorId owner) {
  return graph.regions(owner).size() > 1 && std::ranges::all_of(graph.inputs(owner), [&](OperandId input) {
           return present(input) && graph.shapes().extents(graph.type(input).contents).has_value();
         });
}

/// A model may hold a subgraph that would fail, as long as that never runs. But a runtime refuses to load it once it
/// can see as much, so whatever hides the failing operator's shapes from it must stay.
void pin_before_failures(ir::Graph& graph, std::vector<bool>& pinned) {
  std::vector<OperatorId> pending;
  for (std::uint32_t at = ir::index(ir::RegionId::root) + 1; at < graph.region_limit(); ++at) {
    const ir::Region& region = graph[ir::RegionId{at}];
    if (region.owner == OperatorId::none || !graph.is_live(region.owner) || is_decided(graph, region.owner)) continue;
    std::ranges::copy_if(region.members, std::back_inserter(pending), [&](OperatorId id) {
      return graph.is_live(id) && graph.regions(id).empty() && would_fail(graph, id);
    });
  }
  if (pending.empty()) return;
  pinned.resize(graph.operator_limit());
  std::vector<bool> seen(pinned.size());
  while (!pending.empty()) {
    const OperatorId id = pending.back();
    pending.pop_back();
    if (seen[ir::index(id)]) continue;
    seen[ir::index(id)] = pinned[ir::index(id)] = true;
    graph.for_each_dependency(id, [&](OperatorId needed) { pending.push_back(needed); });
  }
}

}  // namespace

std::vector<bool> find_pinned(ir::Graph& graph, std::span<const OperatorId> kept) {
  std::vector<bool> pinned = find_written(graph);
  pin_before_failures(graph, pinned);
  if (!kept.empty()) pinned.resize(graph.operator_limit());
  for (const OperatorId id : kept) pinned.at(ir::index(id)) = true;
  return pinned;
}

}  // namespace regraft::engine
