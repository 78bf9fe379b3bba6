// Brings what repeats into the one form that is planned: a Loop over tensors. These build subgraphs, as no rule can.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::rocm {

/// Where a Loop only appends to a sequence that is then concatenated, as PyTorch exports a list, it stacks the parts.
void stack_sequences(ir::Graph& graph);

/// Puts each forward recurrent layer that rules have not unrolled into a Loop, as a layer of one time step. Returns
/// whether there was any.
bool loop_over_time(ir::Graph& graph);

}  // namespace regraft::rocm
