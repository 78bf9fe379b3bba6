// Runs a graph on tensors, by what its dialects say that their operators compute.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <regraft/ir/graph.hpp>

namespace regraft::eval {

/// By name.
using Inputs = std::map<std::string, ir::Tensor, std::less<>>;
/// Sees the value of every input and of every result that is a tensor, each time it is computed.
using Observer = std::function<void(ir::OperandId, const ir::Tensor&)>;
/// Gives the tensor to use in the place of an input, a constant or a result, those inside a `Schema::body` too.
using Adjust = std::function<ir::Tensor(ir::OperandId, const ir::Tensor&)>;

/// The graph's outputs, in order. An input with a default may be left out. An operator with no `Schema::evaluate` runs
/// by its `Schema::body`. Throws an `Error` that names the input or the operator at fault.
std::vector<ir::Tensor> run(ir::Graph& graph, const Inputs& inputs, const Observer& observer = {},
                            const Adjust& adjust = {});

}  // namespace regraft::eval
