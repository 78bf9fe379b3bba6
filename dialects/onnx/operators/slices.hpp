// Where Slice and Pad find their elements.
#pragma once

#include "dialects/onnx/operators/call.hpp"

namespace regraft::onnx::operators {

struct Cut {
  Dim start;
  Dim length;
  std::int64_t step = 1;
};
/// What Slice takes of each axis.
std::vector<Cut> cuts(const Call& call);

/// Requires static shapes.
StridedView slice_layout(const Call& call);

/// What Pad adds before each axis, and then after each. Nothing if the axes are unknown.
std::optional<Dims> padding(const Call& call);

}  // namespace regraft::onnx::operators
