// ONNX Runtime as a second judge for `regraft verify`.
#pragma once

#include <regraft/verify/verify.hpp>

namespace regraft::tasks {

/// Throws if it is not installed.
verify::Runtime onnx_runtime(const engine::Rulebook& book);

}  // namespace regraft::tasks
