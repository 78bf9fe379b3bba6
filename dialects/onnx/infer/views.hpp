// Where the operators that rearrange a tensor find its elements.
#pragma once

#include "dialects/onnx/infer/call.hpp"
#include "dialects/onnx/infer/layout.hpp"

namespace regraft::onnx::infer {

/// Transpose's.
std::vector<std::size_t> permutation(const Call& call);

struct Cut {
  Dim start;
  Dim length;
  std::int64_t step = 1;
};
/// What Slice takes of each axis.
std::vector<Cut> cuts(const Call& call);

// These require static shapes, and a result whose shape has been inferred.

Layout transpose_layout(const Call& call);
Layout slice_layout(const Call& call);
/// Of an input, broadcast to the result.
Layout broadcast_layout(const Call& call, std::size_t position);

/// Throws unless the shape is static.
Extents static_extents(const Call& call, ShapeId shape);
/// The contents of a small input under a layout.
Dims rearranged(const Call& call, std::size_t position, const Layout& layout);

/// What Pad adds before each axis, and then after each. Nothing if the axes are unknown.
std::optional<Dims> padding(const Call& call);

}  // namespace regraft::onnx::infer
