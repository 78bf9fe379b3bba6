// Type and shape inference for ONNX's operators, in every version from opset 7.
#pragma once

#include <regraft/ir/dialect.hpp>

namespace regraft::onnx {

/// Sets `Schema::infer` for the operators whose results do not follow from their traits and type variables.
void attach_inference(ir::Dialect& dialect);

}  // namespace regraft::onnx
