// Moves elements by their size alone. The tensors here hold no strings, and no elements under 8 bits.
#pragma once

#include <functional>

#include "ir/evaluation/elements.hpp"
#include "ir/evaluation/strided_view.hpp"

namespace regraft::eval {

/// A stretch of consecutive row-major positions, over which each of several layouts advances evenly.
struct Run {
  std::int64_t first = 0;
  std::int64_t length = 0;
  Extents offsets;
  Extents steps;

  [[nodiscard]] std::int64_t at(std::size_t layout, std::int64_t position) const {
    return offsets[layout] + (position * steps[layout]);
  }
};

/// The layouts have the same extents. The runs come in order, and are as long as they can be.
void for_each_run(std::vector<StridedView> layouts, const std::function<void(const Run&)>& visit);

void copy(const Tensor& source, const StridedView& from, std::span<std::byte> target, const StridedView& to);
/// The tensor as the layout sees it. If those elements are adjacent and in order, nothing is copied.
Tensor read(const Tensor& source, const StridedView& layout);
/// Throws if the tensor does not broadcast to the shape.
Tensor broadcast(const Tensor& source, const Extents& shape);
Tensor permute(const Tensor& source, const std::vector<std::size_t>& axes);
/// The given positions along one axis, which must be in range.
Tensor take(const Tensor& source, std::size_t axis, std::span<const std::int64_t> positions);
/// The given row-major positions, as a tensor of one axis.
Tensor pick(const Tensor& source, std::span<const std::int64_t> positions);
/// The parts must agree in type, and in size on every other axis.
Tensor concatenate(std::span<const Tensor> parts, std::size_t axis);
/// A tensor of one element whose bits are all zero.
Tensor zero(ElementType type);

/// The number of elements in the axes from `first` up to `last`.
std::int64_t count_between(const Extents& shape, std::size_t first, std::size_t last = SIZE_MAX);

}  // namespace regraft::eval
