#include "engine/query.hpp"

#include "engine/interpreter.hpp"
#include "grammar/compilation.hpp"
#include <regraft/engine/rulebook.hpp>

namespace regraft::engine {

bool run_query(Match& m, Linkage& linkage, std::uint32_t query, OperatorId root) {
  const RuleUnit& unit = linkage.unit;
  const ActiveRule rule{&linkage.catalog.queries[query], &linkage, {}};
  m.rule = &rule;
  m.restart();
  const bool matches =
      unit.compilation == nullptr
          ? unit.library.queries[query](m, root)
          : Interpreter(m, unit.compilation->program).match(unit.compilation->program.queries[query], root);
  m.rule = nullptr;
  return matches;
}

std::optional<std::vector<KindId>> root_kinds(ir::Graph& graph, Linkage& linkage, const grammar::RuleEntry& entry) {
  using grammar::Probe;
  std::vector<KindId> kinds;
  for (const Probe& probe : entry.keys) {
    if (probe.position != Probe::kRoot) continue;
    if (probe.value == Probe::kAnyKind) return std::nullopt;
    kinds.push_back(probe.value == Probe::kConstant ? KindId::constant : linkage.kind(graph, probe.value));
  }
  return kinds;
}

}  // namespace regraft::engine
