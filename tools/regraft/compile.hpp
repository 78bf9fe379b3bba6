// What `regraft run` shares with `regraft compile`.
#pragma once

#include "tools/regraft/rewriting.hpp"
#include <regraft/backends/rocm/compile.hpp>

namespace regraft::tools {

/// Shows its progress on a terminal. `--tune` needs the device.
rocm::Compiled compile_graph(ir::Graph& graph, const Rewriting& rewriting, const CompilingArguments& arguments,
                             const rocm::Architecture& architecture, const rocm::Inputs& inputs, rocm::Device* device);

}  // namespace regraft::tools
