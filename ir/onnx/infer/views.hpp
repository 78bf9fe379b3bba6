// Where the operators that rearrange a tensor find its elements.
#pragma once

#include "ir/onnx/infer/call.hpp"
#include "ir/onnx/infer/layout.hpp"

namespace regraft::onnx::infer {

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
