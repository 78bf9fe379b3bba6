// The two halves of `compile`.
#pragma once

#include "backends/rocm/plan/interface.hpp"
#include "backends/rocm/plan/problems.hpp"
#include <regraft/backends/rocm/compile.hpp>

namespace regraft::rocm {

struct Lowered {
  Interface interface;
  engine::Outcome outcome;
};

/// Rewrites the graph until the host can work out every size, and every operator has a kernel.
Lowered lower(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options);

/// Plans and compiles a lowered graph. Problems that have no method among the choices get the fastest.
Program generate(ir::Graph& graph, const Interface& interface, MethodChoices choices, const CompileOptions& options);

}  // namespace regraft::rocm
