// How a tensor is read as another: by strides over its row-major elements.
#pragma once

#include <span>

#include <regraft/ir/tensor.hpp>

namespace regraft::eval {

/// The element at an index is the source's at `offset` plus the dot product of the index and `strides`.
struct StridedView {
  ir::Extents extents;
  ir::Extents strides;
  std::int64_t offset = 0;

  static StridedView dense(const ir::Extents& extents) {
    StridedView layout{extents, ir::Extents(extents.size(), 0)};
    std::int64_t stride = ir::element_count(extents) == 0 ? 0 : 1;
    for (std::size_t axis = extents.size(); axis-- > 0; stride *= extents[axis]) layout.strides[axis] = stride;
    return layout;
  }

  /// `source` must broadcast to `target`.
  static StridedView broadcast(const ir::Extents& source, const ir::Extents& target) {
    ir::Extents strides = dense(source).strides;
    for (std::size_t axis = 0; axis < source.size(); ++axis) strides[axis] *= source[axis] == 1 ? 0 : 1;
    strides.insert(strides.begin(), target.size() - source.size(), 0);
    return {target, strides};
  }

  [[nodiscard]] StridedView permuted(std::span<const std::size_t> axes) const {
    StridedView layout{.offset = offset};
    for (const std::size_t axis : axes) {
      layout.extents.push_back(extents[axis]);
      layout.strides.push_back(strides[axis]);
    }
    return layout;
  }

  StridedView& cut(std::size_t axis, std::int64_t start, std::int64_t length, std::int64_t step = 1) {
    if (length > 0) offset += start * strides[axis];
    if (length > 1) strides[axis] *= step;
    extents[axis] = length;
    return *this;
  }

  /// Where the element with this row-major number lies.
  [[nodiscard]] std::int64_t locate(std::int64_t number) const {
    std::int64_t at = offset;
    for (std::size_t axis = extents.size(); axis-- > 0; number /= extents[axis]) {
      at += number % extents[axis] * strides[axis];
    }
    return at;
  }
};

}  // namespace regraft::eval
