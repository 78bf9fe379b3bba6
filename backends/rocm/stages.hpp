// The two halves of `compile`.
#pragma once

#include "backends/rocm/compile.hpp"
#include "backends/rocm/plan/problems.hpp"

namespace regraft::rocm {

struct Lowered {
  Inputs fixed;  ///< The inputs that became constants.
  engine::Outcome outcome;
};

/// Rewrites the graph until it has static shapes, and a kernel for every operator.
Lowered lower(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options);

/// Plans and compiles a lowered graph. Problems that have no method among the choices get the fastest.
Program generate(ir::Graph& graph, const Inputs& fixed, Choices choices, const CompileOptions& options);

}  // namespace regraft::rocm
