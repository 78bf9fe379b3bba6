// Moves a model to another version of ONNX's operator set.
#pragma once

#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {

/// Keeps every result, name and annotation, and raises the IR version to match. Read the model with its functions
/// inlined. Throws if the version is older than the model's or an operator has no equal there; the model is then part
/// way between the two, and must be dropped.
void upgrade_opset(Model& model, int version);

/// The same for an older version, from 11 on. An operator that it lacks becomes the standard's definition of it.
/// `simplify` is called whenever some operator has no older form as it stands: it should fold constants, and may
/// expand operators in better ways.
void downgrade_opset(Model& model, int version, const std::function<void()>& simplify);

}  // namespace regraft::onnx
