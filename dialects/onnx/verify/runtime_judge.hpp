// ONNX Runtime as a second judge for `regraft verify`.
#pragma once

#include "verify/replay.hpp"

namespace regraft::onnx {

/// Throws if it is not installed.
verify::Runtime runtime_judge(const engine::Rulebook& book);

}  // namespace regraft::onnx
