// Chooses the order in which each stored value keeps its elements, so that the kernels on tiles read whole chunks.
//
// - An image that a convolution reads has its channels last. The kernel that writes it then walks it in that order,
//   and so wants its own images that way too: the choice spreads back through residuals, pools and concatenations.
// - The result of an attention has its heads joined, if a Transpose would do that next.
// - A weight is rearranged while compiling, to be adjacent along the depth.
//
// The graph's inputs and outputs are always row-major. No choice made here can make a result wrong, only slow.
#pragma once

#include <vector>

#include "backends/rocm/plan/grouping.hpp"

namespace regraft::rocm {

/// By operand. All the results of a group have the same order.
std::vector<Swap> choose_orders(ir::Graph& graph, const std::vector<Group>& groups);

}  // namespace regraft::rocm
