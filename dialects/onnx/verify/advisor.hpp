// Tells the verifier what ONNX's schemas cannot.
#pragma once

#include <regraft/ir/dialect.hpp>

namespace regraft::onnx {

void attach_advisor(ir::Dialect& dialect);

}  // namespace regraft::onnx
