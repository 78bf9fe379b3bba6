// Evaluates an operator by the function body that the ONNX standard defines it with.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::onnx::operators {

/// Throws if the standard has no such body, or if that cannot be evaluated.
std::vector<ir::Tensor> evaluate_by_definition(const ir::Graph& graph, ir::OperatorId id,
                                               std::span<const ir::Tensor* const> inputs);

}  // namespace regraft::onnx::operators
