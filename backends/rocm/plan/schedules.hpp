// Shares out the elements of a group among blocks, threads and lanes.
#pragma once

#include <functional>
#include <set>

#include "backends/rocm/plan/builder.hpp"

namespace regraft::rocm {

/// What one kernel has to store, at each of `count` positions.
struct Task {
  const Architecture& architecture;
  ir::Graph& graph;
  Buffers& buffers;
  const Group& group;
  const Typical& typical;
  bool trusts_bounds;  ///< As `Expressions` takes it.
  Size count;
  std::function<std::vector<Store>(Builder&, Expr at)> stores;
  Swap order;  ///< In which the results are kept, and so are best visited.

  [[nodiscard]] Builder builder() const { return {graph, buffers, group, count, trusts_bounds}; }
};

struct Scheduled {
  std::string_view kind;
  Kernel kernel;
  std::set<ir::OperandId> computed;
};

/// Follows the group's schedule. The operands of a library's product are mapped.
Scheduled schedule(const Task& task);

/// Whether an operand of a product is better read along its depth than along its side. `usual` settles a tie.
bool runs_along_depth(Expr element, Expr side, Expr depth, bool usual);

}  // namespace regraft::rocm
