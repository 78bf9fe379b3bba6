// Decides which axes of a graph's inputs that share a name also share a size.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::ir {

/// As `infer_types`, but a name stands for one size only among the axes that some operator needs to be equal.
void infer_types_doubting_names(Graph& graph);

}  // namespace regraft::ir
