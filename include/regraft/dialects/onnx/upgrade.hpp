// Moves a model to a newer version of ONNX's operator set.
#pragma once

#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {

/// Keeps every result, name and annotation, and raises the IR version to match. Read the model with its functions
/// inlined. Throws if the version is older than the model's or an operator has no equal there; the model is then part
/// way between the two, and must be dropped.
void upgrade_opset(Model& model, int version);

}  // namespace regraft::onnx
