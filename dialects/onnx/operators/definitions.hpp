// The function bodies that the ONNX standard defines some operators with.
#pragma once

#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx::operators {

/// The attributes of an operator, with their tensors moved to another graph. Throws if it has a subgraph.
std::vector<ir::Attribute> attributes_for(ir::Graph& target, const ir::Graph& graph, ir::OperatorId id);

/// A model that computes what the operator does, at the opset that its definition is written for. It has an input for
/// each that the operator is given, of the type that `type_at` makes for its position. Throws if there is none.
Model definition_of(const ir::Graph& graph, ir::OperatorId id,
                    const std::function<ir::Type(ir::Shapes&, std::size_t)>& type_at);

/// Throws if the standard has no such body, or if that cannot be evaluated.
std::vector<ir::Tensor> evaluate_by_definition(const ir::Graph& graph, ir::OperatorId id,
                                               std::span<const ir::Tensor* const> inputs);

}  // namespace regraft::onnx::operators
