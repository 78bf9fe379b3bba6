// Runs a fact or a claim of a target, compiled or interpreted.
#pragma once

#include <regraft/engine/match.hpp>

namespace regraft::engine {

/// Whether the query matches at `root`, in which case `m.answer` is set. `m` must not be in the middle of an attempt.
bool run_query(Match& m, Linkage& linkage, std::uint32_t query, OperatorId root);

/// The kinds at which a rule or a query can match, or nothing if it can at any.
std::optional<std::vector<KindId>> root_kinds(ir::Graph& graph, Linkage& linkage, const grammar::RuleEntry& entry);

}  // namespace regraft::engine
