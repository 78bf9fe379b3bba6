// Follows the elements of small integer tensors, from Shape through the operators that compute other shapes.
#pragma once

#include "dialects/onnx/operators/call.hpp"

namespace regraft::onnx::operators {

/// Throws unless the shape is static.
Extents static_extents(const Call& call, ShapeId shape);
/// Of an input, broadcast to the result. Both must have static shapes.
StridedView broadcast_layout(const Call& call, std::size_t position);
/// The contents of a small input under a layout.
Dims rearranged(const Call& call, std::size_t position, const StridedView& layout);

/// Nothing if it is unknown.
using Element = std::optional<Dim>;

/// The elements of the first `count` inputs, each broadcast to the result. Empty if they cannot be followed.
std::vector<Dims> operands(const Call& call, std::size_t count);
void set_narrowed(Call& call, std::span<const Element> elements);

using Operation = Element (*)(const Call&, Dim, Dim);

/// Folds the inputs from left to right. With one input, `operation` must ignore its second argument.
void combine(Call& call, Operation operation, bool is_unary);
Element same(const Call& /*call*/, Dim value, Dim /*unused*/);
bool moves_contents(const Call& call);

}  // namespace regraft::onnx::operators
