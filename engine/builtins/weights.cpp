// Functions on whole matrices of weights. Operators could say the same, but folding them would copy the weights at
// every step.
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include "ir/packing.hpp"
#include "ir/visit.hpp"
#include <regraft/engine/builtins/graphs.hpp>

namespace regraft::engine::builtin {
namespace {

/// Writes `count` rows or columns from `first` on, each as a row of `target`.
template <class T>
void gather_lines(const ir::Tensor& matrix, bool are_rows, Int first, Int count, float* target) {
  const auto read = [bytes = matrix.bytes().data()](Int at) {
    T element;
    std::memcpy(&element, bytes + (at * sizeof(T)), sizeof(T));
    return static_cast<float>(ir::widen(element));
  };
  const Int rows = matrix.shape()[0];
  const Int columns = matrix.shape()[1];
  if (are_rows) {
    for (Int at = 0; at < count * columns; ++at) target[at] = read((first * columns) + at);
    return;
  }
  for (Int row = 0; row < rows; ++row) {
    for (Int line = 0; line < count; ++line) target[(line * rows) + row] = read((row * columns) + first + line);
  }
}

/// Replaces the elements that are `distance` apart by their scaled sum and difference. A fixed distance vectorises.
template <class Distance>
void butterflies(std::span<float> numbers, Distance distance) {
  constexpr float kHalfRoot = std::numbers::sqrt2_v<float> / 2;
  for (std::size_t first = 0; first < numbers.size(); first += 2 * distance) {
    for (std::size_t at = 0; at < distance; ++at) {
      const float left = numbers[first + at] * kHalfRoot;
      const float right = numbers[first + at + distance] * kHalfRoot;
      numbers[first + at] = left + right;
      numbers[first + at + distance] = left - right;
    }
  }
}

template <std::size_t kDistance = 1>
void transform_blocks(std::span<float> numbers, std::size_t block) {
  if constexpr (kDistance <= 16) {
    if (kDistance >= block) return;
    butterflies(numbers, std::integral_constant<std::size_t, kDistance>{});
    transform_blocks<2 * kDistance>(numbers, block);
  } else {
    for (std::size_t distance = kDistance; distance < block; distance *= 2) butterflies(numbers, distance);
  }
}

ir::Tensor matrix_of(Int rows, Int columns, std::vector<float> numbers) {
  const auto owner = std::make_shared<const std::vector<float>>(std::move(numbers));
  return {DType::f32, {rows, columns}, std::as_bytes(std::span(*owner)), owner};
}

/// Calls `visit(position, numbers)` on each block of a matrix of f32, whose own bytes need not be aligned.
template <class Visit>
void for_each_block(const ir::Tensor& matrix, Int block, const Visit& visit) {
  std::vector<float> row(matrix.shape()[1]);
  Int position = 0;
  for (Int at = 0; at < matrix.shape()[0]; ++at) {
    gather_lines<float>(matrix, true, at, 1, row.data());
    for (std::size_t first = 0; first < row.size(); first += block)
      visit(position++, std::span(row).subspan(first, block));
  }
}

/// The steps that a type offers on each side of 0.
struct Grid {
  explicit Grid(DType type)
      : zero(ir::info(type).lowest == 0 ? static_cast<float>((ir::info(type).largest + 1) / 2) : 0),
        low(static_cast<float>(ir::info(type).lowest) - zero),
        high(static_cast<float>(ir::info(type).largest) - zero) {}

  /// Ties go to even. Adding and removing 1.5 * 2^23 does that without a call.
  [[nodiscard]] float nearest(float number) const {
    constexpr float kShifter = 0x1.8p23F;
    return (std::min(std::max(number, low), high) + kShifter) - kShifter;
  }

  float zero;
  float low;
  float high;
};

/// The largest magnitude. As integers the bits order alike, which lets the loop vectorise.
float peak_of(std::span<const float> block) {
  std::int32_t peak = 0;
  for (const float number : block) peak = std::max(peak, std::bit_cast<std::int32_t>(number) & INT32_MAX);
  return std::bit_cast<float>(peak);
}

/// With 16 steps or fewer, each one counts. So the sign of the scale puts the peak on the side of 0 that has one step
/// more, a few scales around that are tried, and each is refitted by least squares to the steps that it chose.
float fitted_scale(std::span<const float> block, float peak, const Grid& grid) {
  constexpr std::size_t kLanes = 8;
  const float end = std::ranges::count(block, -peak) > 0 ? -grid.low : grid.low;
  float best = peak / end;
  float most_explained = 0;
  for (const float stretch : {1.0F, 0.92F, 1.08F}) {
    std::array<float, kLanes> products{};
    std::array<float, kLanes> squares{};
    const float inverse = 1 / peak;
    const auto add = [&](std::size_t at, std::size_t lane) {
      const float step = grid.nearest(block[at] * inverse * end * stretch);
      products[lane] += step * block[at] * inverse;
      squares[lane] += step * step;
    };
    std::size_t at = 0;
    for (; at + kLanes <= block.size(); at += kLanes) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) add(at + lane, lane);
    }
    for (; at < block.size(); ++at) add(at, 0);
    const float product = std::reduce(products.begin(), products.end());
    const float factor = product / std::reduce(squares.begin(), squares.end());
    if (product * factor <= most_explained) continue;
    most_explained = product * factor;
    best = peak * factor;
  }
  return best;
}

/// Null, having failed, unless it is a matrix of floats whose lines along the axis are whole blocks.
const ir::Tensor* in_blocks(Match& m, TensorId x, Int axis, Int block) {
  const ir::Tensor* matrix = present(x) ? &m.graph.tensors()[x] : nullptr;
  if (matrix == nullptr || matrix->shape().size() != 2 || matrix->size() == 0 || !ir::is_float(matrix->type()) ||
      ir::info(matrix->type()).bits < 8 || (axis != 0 && axis != 1))
    return m.fail<const ir::Tensor*>("it takes a matrix of floats, and axis 0 or 1");
  if (block <= 0 || matrix->shape()[axis] % block != 0)
    return m.fail<const ir::Tensor*>("blocks of {} do not fill a line of {}", block, matrix->shape()[axis]);
  m.spend_on(*matrix);
  return matrix;
}

bool can_quantise(Match& m, const ir::Tensor& matrix, DType type) {
  if (matrix.type() != DType::f32 || ir::info(type).bits > 8 || !(ir::is_integer(type) || ir::is_fp8(type)))
    return m.fail("{} cannot be quantised to {}", ir::name(matrix.type()), ir::name(type));
  return matrix.all_finite() || m.fail("the weights are not all finite");
}

void round_block(std::span<const float> block, float inverse, DType type, Grid grid, std::uint8_t* codes) {
  if (ir::is_float(type)) {
    ir::visit(type, [&]<ir::NarrowFloat T>() {
      std::ranges::transform(block, codes, [=](float number) { return T::round(number * inverse, true).bits; });
    });
    return;
  }
  std::ranges::transform(block, codes, [=](float number) {
    return static_cast<std::int32_t>(grid.nearest(number * inverse) + grid.zero);
  });
}

bool is_transpose(const ir::Tensor& left, const ir::Tensor& right) {
  const std::size_t width = ir::info(left.type()).bits / 8;
  const Int rows = left.shape()[0];
  const Int columns = left.shape()[1];
  if (right.type() != left.type() || right.shape() != ir::Extents{columns, rows} || width == 0) return false;
  const std::byte* own = left.bytes().data();
  const std::byte* other = right.bytes().data();
  constexpr Int kTile = 16;
  for (Int first = 0; first < rows; first += kTile) {
    for (Int column = 0; column < columns; ++column) {
      for (Int row = first; row < std::min(first + kTile, rows); ++row) {
        if (std::memcmp(own + (((row * columns) + column) * width), other + (((column * rows) + row) * width), width) !=
            0)
          return false;
      }
    }
  }
  return true;
}

}  // namespace

TensorId hadamard(Match& m, TensorId x, Int axis, Int block) {
  const ir::Tensor* matrix = in_blocks(m, x, axis, block);
  if (matrix == nullptr) return TensorId::none;
  if (!std::has_single_bit(static_cast<std::uint64_t>(block))) return m.fail<TensorId>("{} is no power of 2", block);
  const Int lines = matrix->shape()[1 - axis];
  const Int length = matrix->shape()[axis];
  std::vector<float> numbers(matrix->size());
  // Several columns at a time use whole cache lines.
  constexpr Int kTogether = 16;
  for (Int first = 0; first < lines; first += kTogether) {
    const Int count = std::min(kTogether, lines - first);
    const std::span<float> part = std::span(numbers).subspan(first * length, count * length);
    ir::visit(matrix->type(), [&]<ir::Real T>() { gather_lines<T>(*matrix, axis == 1, first, count, part.data()); });
    transform_blocks(part, block);
  }
  return m.graph.tensors().intern(matrix_of(lines, length, std::move(numbers)));
}

TensorId block_scales(Match& m, TensorId x, Int block, DType type) {
  const ir::Tensor* matrix = in_blocks(m, x, 1, block);
  if (matrix == nullptr || !can_quantise(m, *matrix, type)) return TensorId::none;
  const Grid grid(type);
  const bool has_few_steps = ir::info(type).bits < 8;
  std::vector<float> scales(matrix->size() / block);
  for_each_block(*matrix, block, [&](Int at, std::span<const float> numbers) {
    const float peak = peak_of(numbers);
    // The inverse of a smaller scale would overflow.
    if (std::isnormal(peak / grid.high))
      scales[at] = has_few_steps ? fitted_scale(numbers, peak, grid) : peak / grid.high;
  });
  return m.graph.tensors().intern(matrix_of(matrix->shape()[0], matrix->shape()[1] / block, std::move(scales)));
}

TensorId quantised(Match& m, TensorId x, TensorId scales, DType type) {
  const ir::Tensor* given = in_blocks(m, scales, 1, 1);
  const ir::Tensor* matrix = given != nullptr ? in_blocks(m, x, 1, given->shape()[1]) : nullptr;
  if (matrix == nullptr || !can_quantise(m, *matrix, type)) return TensorId::none;
  if (given->shape()[0] != matrix->shape()[0]) return m.fail<TensorId>("each row needs its scales");
  const int bits = ir::info(type).bits;
  const Grid grid(type);
  std::vector<std::byte> bytes(ir::byte_count(type, matrix->size()));
  std::vector<std::uint8_t> codes(matrix->size() / given->size());
  for_each_block(*matrix, std::ssize(codes), [&](Int block, std::span<const float> numbers) {
    const auto inverse = static_cast<float>(1 / given->number(block));
    round_block(numbers, std::isfinite(inverse) ? inverse : 0, type, grid, codes.data());
    const std::size_t first = block * codes.size();
    if (bits == 8) {
      std::memcpy(&bytes[first], codes.data(), codes.size());
      return;
    }
    for (std::size_t at = 0; at < codes.size(); ++at)
      ir::write_packed(bytes.data(), first + at, bits, std::byte{codes[at]});
  });
  return m.graph.tensors().intern({type, matrix->shape(), std::move(bytes)});
}

OperandId stored_transpose(Match& m, OperandId x) {
  // Reading a deferred tensor would keep a copy of it.
  const auto matrix = [&](OperandId value) {
    const ir::Tensor* held = m.graph.constant(value);
    return held != nullptr && held->shape().size() == 2 && !held->is_deferred() ? held : nullptr;
  };
  for (std::uint32_t at = 0; matrix(x) != nullptr && at < m.graph.operand_limit(); ++at) {
    const OperandId other{at};
    if (other != x && m.graph[other].use_count > 0 && matrix(other) != nullptr &&
        is_transpose(*matrix(x), *matrix(other)))
      return other;
  }
  return OperandId::none;
}

}  // namespace regraft::engine::builtin
