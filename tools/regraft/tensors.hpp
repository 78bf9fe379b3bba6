// The tensors that `compile` and `run` read and write.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/regraft/commands.hpp"
#include <regraft/backends/rocm/session.hpp>
#include <regraft/ir/graph.hpp>

namespace regraft::tools {

/// The names, types and defaults of a graph's inputs, in the form that a program has them.
std::vector<rocm::Binding> declared_inputs(const ir::Graph& graph);

/// Those of `--inputs`, and then those of `--input`.
rocm::Inputs read_inputs(const CompilingArguments& arguments, std::span<const rocm::Binding> declared);

/// Nothing in the folder changes until all are written, and then only its outputs do.
void write_outputs(std::span<const std::string> names, std::span<const ir::Tensor> outputs, const std::string& folder);
/// The type and the first values of each.
void print_outputs(std::span<const std::string> names, std::span<const ir::Tensor> outputs);

}  // namespace regraft::tools
