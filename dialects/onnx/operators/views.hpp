// Where Transpose finds its elements.
#pragma once

#include "dialects/onnx/operators/call.hpp"

namespace regraft::onnx::operators {

/// Transpose's.
std::vector<std::size_t> permutation(const Call& call);
/// Requires a static shape.
StridedView transpose_layout(const Call& call);

}  // namespace regraft::onnx::operators
