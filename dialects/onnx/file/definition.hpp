// The function bodies that the ONNX standard defines some operators with.
#pragma once

#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {

/// A model that computes what the operator does, with an input for each that the operator is given and an output for
/// each of its results. It has the opset that the definition is written for. Throws if there is none.
Model definition_of(const ir::Graph& graph, ir::OperatorId id);

/// The attributes of an operator without subgraphs, with their tensors moved to another graph.
std::vector<ir::Attribute> attributes_for(ir::Graph& target, const ir::Graph& graph, ir::OperatorId id);

}  // namespace regraft::onnx
