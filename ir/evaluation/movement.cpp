#include "ir/evaluation/movement.hpp"

#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace regraft::eval {
namespace {

std::int64_t width_of(const Tensor& tensor) { return ir::info(tensor.type()).bits / 8; }

/// Drops the axes of size 1, and joins neighbours that every layout walks as one. At least one axis is left.
void simplify(std::vector<StridedView>& layouts) {
  const Extents extents = layouts.front().extents;
  std::vector<StridedView> simple;
  simple.reserve(layouts.size());
  for (const StridedView& layout : layouts) simple.push_back({{1}, {0}, layout.offset});
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    bool joins = true;
    for (std::size_t at = 0; at < layouts.size(); ++at) {
      joins &= simple[at].extents.back() == 1 || simple[at].strides.back() == layouts[at].strides[axis] * extents[axis];
    }
    for (std::size_t at = 0; at < layouts.size(); ++at) {
      if (!joins) simple[at].extents.push_back(1);
      if (!joins) simple[at].strides.push_back(0);
      simple[at].extents.back() *= extents[axis];
      simple[at].strides.back() = layouts[at].strides[axis];
    }
  }
  layouts = std::move(simple);
}

template <std::int64_t kWidth>
void copy_run(const std::byte* source, std::byte* target, const Run& run) {
  source += run.offsets[0] * kWidth;
  target += run.offsets[1] * kWidth;
  const std::int64_t from = run.steps[0] * kWidth;
  const std::int64_t to = run.steps[1] * kWidth;
  const std::int64_t length = run.length;
  if (from == kWidth && to == kWidth) {
    std::memcpy(target, source, length * kWidth);
  } else {
    for (std::int64_t at = 0; at < length; ++at) std::memcpy(target + (at * to), source + (at * from), kWidth);
  }
}

/// Reads `rows` rows that lie `pitch` elements apart, and writes them as columns. A tile is a cache line each way, so
/// every line is touched once, however badly the pitches map to the cache.
template <std::int64_t kWidth>
void transpose_runs(const std::byte* source, std::byte* target, const Run& run, std::int64_t rows, std::int64_t pitch) {
  constexpr std::int64_t kSide = 64 / kWidth;
  std::array<std::array<std::array<std::byte, kWidth>, kSide>, kSide> tile;
  const auto move = [&](std::int64_t row, std::int64_t column, auto height, auto width) {
    for (std::int64_t at = 0; at < height; ++at)
      std::memcpy(&tile[at], source + ((run.offsets[0] + ((row + at) * pitch) + column) * kWidth), width * kWidth);
    for (std::int64_t at = 0; at < width; ++at) {
      std::byte* line = target + ((run.offsets[1] + ((column + at) * run.steps[1]) + row) * kWidth);
      for (std::int64_t down = 0; down < height; ++down) std::memcpy(line + (down * kWidth), &tile[down][at], kWidth);
    }
  };
  for (std::int64_t row = 0; row < rows; row += kSide) {
    for (std::int64_t column = 0; column < run.length; column += kSide) {
      if (constexpr std::integral_constant<std::int64_t, kSide> kWhole;
          row + kSide <= rows && column + kSide <= run.length) {
        move(row, column, kWhole, kWhole);
      } else {
        move(row, column, std::min(kSide, rows - row), std::min(kSide, run.length - column));
      }
    }
  }
}

}  // namespace

void for_each_run(std::vector<StridedView> layouts, const std::function<void(const Run&)>& visit) {
  const std::int64_t count = ir::element_count(layouts.front().extents);
  if (count == 0) return;
  simplify(layouts);
  const Extents& extents = layouts.front().extents;
  Run run{.length = extents.back()};
  for (const StridedView& layout : layouts) {
    run.offsets.push_back(layout.offset);
    run.steps.push_back(layout.strides.back());
  }
  for (Extents index(extents.size() - 1); run.first < count; run.first += run.length) {
    visit(run);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      const bool wraps = index[axis] + 1 == extents[axis];
      const std::int64_t change = wraps ? -index[axis] : 1;
      index[axis] += change;
      for (std::size_t at = 0; at < layouts.size(); ++at) run.offsets[at] += change * layouts[at].strides[axis];
      if (!wraps) break;
    }
  }
}

void copy(const Tensor& source, const StridedView& from, std::span<std::byte> target, const StridedView& to) {
  if (ir::element_count(from.extents) == 0) return;
  constexpr std::array kCopies{copy_run<1>, copy_run<2>, copy_run<4>, copy_run<8>, copy_run<16>};
  constexpr std::array kTranspositions{transpose_runs<1>, transpose_runs<2>, transpose_runs<4>, transpose_runs<8>,
                                       transpose_runs<16>};
  const std::size_t width = std::countr_zero(static_cast<std::uint64_t>(width_of(source)));
  const std::byte* bytes = source.bytes().data();
  std::vector layouts{from, to};
  simplify(layouts);
  const std::size_t last = layouts[0].extents.size() - 1;
  const std::size_t adjacent = std::ranges::find(layouts[0].strides, 1) - layouts[0].strides.begin();
  if (adjacent >= last || layouts[1].strides[last] != 1)
    return for_each_run(std::move(layouts), [&](const Run& run) { kCopies.at(width)(bytes, target.data(), run); });

  // The runs go along the axis on which the source is contiguous, and each takes the target's last axis with it.
  const std::int64_t rows = layouts[0].extents[last];
  const std::int64_t pitch = layouts[0].strides[last];
  for (StridedView& layout : layouts) {
    layout.extents[last] = std::exchange(layout.extents[adjacent], 1);
    layout.strides[last] = layout.strides[adjacent];
  }
  for_each_run(std::move(layouts),
               [&](const Run& run) { kTranspositions.at(width)(bytes, target.data(), run, rows, pitch); });
}

Tensor read(const Tensor& source, const StridedView& layout) {
  const std::int64_t count = bounded_count(layout.extents);
  if (count > 0) {
    std::vector layouts{layout};
    simplify(layouts);
    if (count == 1 || layouts[0].strides == Extents{1}) {
      const auto bytes = source.bytes().subspan(layout.offset * width_of(source), count * width_of(source));
      return {source.type(), layout.extents, bytes, std::make_shared<const Tensor>(source)};
    }
  }
  const Buffer target(source.type(), layout.extents);
  copy(source, layout, target.bytes(), StridedView::dense(layout.extents));
  return target.tensor();
}

Tensor broadcast(const Tensor& source, const Extents& shape) {
  const Extents& sizes = source.shape();
  const auto fits = [](std::int64_t size, std::int64_t wanted) { return size == wanted || size == 1; };
  if (sizes.size() > shape.size() || !std::equal(sizes.rbegin(), sizes.rend(), shape.rbegin(), fits)) {
    throw Error("the shape [{}] does not broadcast to [{}]", fmt::join(sizes, ", "), fmt::join(shape, ", "));
  }
  return read(source, StridedView::broadcast(sizes, shape));
}

Tensor permute(const Tensor& source, const std::vector<std::size_t>& axes) {
  return read(source, StridedView::dense(source.shape()).permuted(axes));
}

Tensor take(const Tensor& source, std::size_t axis, std::span<const std::int64_t> positions) {
  Extents shape = source.shape();
  const std::int64_t size = std::exchange(shape[axis], std::ssize(positions));
  const Buffer target(source.type(), shape);
  const std::int64_t chunk = count_between(shape, axis + 1) * width_of(source);
  const std::byte* row = source.bytes().data();
  for (std::span<std::byte> rest = target.bytes(); !rest.empty(); row += size * chunk) {
    for (const std::int64_t position : positions) {
      std::memcpy(rest.data(), row + (position * chunk), chunk);
      rest = rest.subspan(chunk);
    }
  }
  return target.tensor();
}

Tensor pick(const Tensor& source, std::span<const std::int64_t> positions) {
  return take(source.reshaped({source.size()}), 0, positions);
}

Tensor concatenate(std::span<const Tensor> parts, std::size_t axis) {
  Extents shape = parts.front().shape();
  for (const Tensor& part : parts.subspan(1)) {
    Extents other = part.shape();
    if (other.size() == shape.size()) shape[axis] = other[axis] += shape[axis];
    if (other != shape || part.type() != parts.front().type()) throw Error("the tensors to join do not fit each other");
  }
  const Buffer target(parts.front().type(), shape);
  std::int64_t start = 0;
  for (const Tensor& part : parts) {
    copy(part, StridedView::dense(part.shape()), target.bytes(),
         StridedView::dense(shape).cut(axis, start, part.shape()[axis]));
    start += part.shape()[axis];
  }
  return target.tensor();
}

Tensor zero(ElementType type) { return {type, {}, std::vector<std::byte>(ir::byte_count(type, 1))}; }

std::int64_t count_between(const Extents& shape, std::size_t first, std::size_t last) {
  return ir::element_count(std::span(shape).first(std::min(last, shape.size())).subspan(first));
}

}  // namespace regraft::eval
