// Makes a graph's shapes static, from the inputs that the caller gives.
#pragma once

#include "backends/rocm/session.hpp"
#include "ir/graph.hpp"

namespace regraft::rocm {

/// Gives every input a static shape, and infers the rest again. Throws if a size is missing or contradicts another.
void fix_shapes(ir::Graph& graph, const Inputs& inputs);

/// Replaces by its given or default value each input that decides a shape, such as OneHot's depth, and returns those.
Inputs fix_structure(ir::Graph& graph, const Inputs& inputs);

}  // namespace regraft::rocm
