// From a lowered graph to a program that lacks only its compiled code.
#pragma once

#include <map>
#include <string>

#include "backends/rocm/program.hpp"
#include "ir/graph.hpp"

namespace regraft::rocm {

/// Throws one error that names every operator which has no kernel, with the reason.
void check_support(ir::Graph& graph);

/// `Program::source` holds the kernels alone. `fixed` are the inputs that were replaced by constants, by name.
Program plan(ir::Graph& graph, const std::map<std::string, ir::Tensor>& fixed, bool use_blas);

}  // namespace regraft::rocm
