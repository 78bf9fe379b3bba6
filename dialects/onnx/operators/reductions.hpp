// The axes over which a reduction runs.
#pragma once

#include "dialects/onnx/operators/call.hpp"

namespace regraft::onnx::infer {

/// For each axis, whether a Reduce operator reduces it. Nothing if that is unknown.
std::optional<std::vector<bool>> reduced_axes(const Call& call);

}  // namespace regraft::onnx::infer
