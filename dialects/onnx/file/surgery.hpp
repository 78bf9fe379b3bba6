// Changes to a model's interface, which are no rewrites since the model then computes something else.
#pragma once

#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {

/// Makes a constant of each input that has a default.
void freeze_defaults(Model& model);

/// Makes inputs of the values `from` and, unless there are none, outputs of the values `to` in place of the old ones.
/// All belong to the main graph. Whatever the outputs no longer need goes, inputs too.
void cut(Model& model, std::span<const ir::OperandId> from, std::span<const ir::OperandId> to);

}  // namespace regraft::onnx
