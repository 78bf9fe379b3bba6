// Checks an operator that was read against its schema. ONNX's own checker would load every schema it has.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::onnx {

/// Throws unless the operator has the inputs and outputs that its schema asks for. Element types are not checked,
/// since rules can make them legal.
void check_ports(const ir::Graph& graph, ir::OperatorId id);

/// Whether the schema lacks one of them. The operator is then unknown, under this overload, which is never written.
bool has_unknown(const ir::Schema& schema, ir::Attributes attributes);
inline constexpr std::string_view kWithUnknownAttribute = " ";

/// As `check_ports`, for the attributes that the schema has.
void check_attributes(const ir::Graph& graph, ir::OperatorId id);

/// Whether both checks would pass on an operator whose outputs have these names.
bool fits_schema(ir::Graph& graph, const ir::OperatorSpec& spec, std::span<const std::string_view> outputs);

}  // namespace regraft::onnx
