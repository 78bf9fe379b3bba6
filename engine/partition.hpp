// Gathers the operators that a partition accepts into groups, each of which can become one operator.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::engine {

/// Whether a group may have the operator: it is pure, has no subgraph, and is not in a group already.
bool can_outline(const ir::Graph& graph, ir::OperatorId id);

/// Each group is connected, in the graph's order, and on one side of every operator with effects. No two neighbours
/// could be one group without a cycle. `is_accepted` is by operator.
std::vector<std::vector<ir::OperatorId>> find_groups(ir::Graph& graph, const std::vector<bool>& is_accepted);

}  // namespace regraft::engine
