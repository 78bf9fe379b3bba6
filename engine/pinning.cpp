// Finds what in-place operators put out of the reach of rules.
#include "engine/transaction.hpp"

namespace regraft::engine {

std::vector<bool> find_pinned(ir::Graph& graph) {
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

}  // namespace regraft::engine
