// Checks an operator that was read against its schema. ONNX's own checker would load every schema it has.
#pragma once

#include "ir/graph.hpp"

namespace regraft::onnx {

/// Throws unless the operator has the inputs and outputs that its schema asks for. Element types are not checked,
/// since rules can make them legal.
void check_ports(const ir::Graph& graph, ir::OperatorId id);

/// The same for attributes.
void check_attributes(const ir::Graph& graph, ir::OperatorId id);

}  // namespace regraft::onnx
