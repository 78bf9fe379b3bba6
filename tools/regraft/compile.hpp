// What `regraft run` shares with `regraft compile`.
#pragma once

#include "backends/rocm/compile.hpp"
#include "tools/regraft/rewriting.hpp"

namespace regraft::tools {

/// Shows its progress on a terminal.
rocm::Compiled compile_graph(ir::Graph& graph, const Rewriting& rewriting, const CompilingArguments& arguments,
                             const rocm::Architecture& architecture, const rocm::Inputs& inputs);

}  // namespace regraft::tools
