// Functions on whole matrices of weights. Operators could say the same, but folding them would copy the weights at
// every step.
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "ir/packing.hpp"
#include "ir/visit.hpp"
#include <regraft/engine/builtins/graphs.hpp>

namespace regraft::engine::builtin {
namespace {

/// A matrix of floats as lines along one of its axes.
struct Lines {
  const ir::Tensor& matrix;
  bool are_rows;

  [[nodiscard]] Int count() const { return matrix.shape()[are_rows ? 0 : 1]; }
  [[nodiscard]] Int length() const { return matrix.shape()[are_rows ? 1 : 0]; }

  /// Calls `visit(line, numbers)` on each in turn. Columns are gathered a few at a time, to use whole cache lines.
  template <class Visit>
  void for_each(const Visit& visit) const {
    constexpr Int kTogether = 32;
    std::vector<float> held(kTogether * length());
    for (Int first = 0; first < count(); first += kTogether) {
      const Int taken = std::min(kTogether, count() - first);
      ir::visit(matrix.type(), [&]<ir::Real T>() { gather<T>(first, taken, held.data()); });
      for (Int line = 0; line < taken; ++line) visit(first + line, std::span(held).subspan(line * length(), length()));
    }
  }

  template <class T>
  void gather(Int first, Int taken, float* target) const {
    const std::byte* bytes = matrix.bytes().data();
    const auto read = [bytes](Int at) {
      T element;
      std::memcpy(&element, bytes + (at * sizeof(T)), sizeof(T));
      return static_cast<float>(ir::widen(element));
    };
    const Int size = length();
    const Int stride = count();
    if (are_rows) {
      for (Int at = 0; at < taken * size; ++at) target[at] = read((first * size) + at);
      return;
    }
    for (Int at = 0; at < size; ++at) {
      for (Int line = 0; line < taken; ++line) target[(line * size) + at] = read((at * stride) + first + line);
    }
  }
};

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

/// The largest magnitude. As integers the bits order alike, which lets the loop vectorise, and NaN comes out on top.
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

std::optional<Lines> lines_of(Match& m, TensorId x, Int axis, DType type) {
  const ir::Tensor* matrix = present(x) ? &m.graph.tensors()[x] : nullptr;
  if (matrix == nullptr || matrix->shape().size() != 2 || matrix->size() == 0 || !ir::is_float(matrix->type()) ||
      ir::info(matrix->type()).bits < 8 || (axis != 0 && axis != 1)) {
    m.fail("only a matrix of floats can be quantised, along axis 0 or 1");
    return std::nullopt;
  }
  if (ir::info(type).bits > 8 || !(ir::is_integer(type) || ir::is_fp8(type))) {
    m.fail("weights cannot be quantised to {}", ir::name(type));
    return std::nullopt;
  }
  m.spend_on(*matrix);
  return Lines{*matrix, axis == 1};
}

void round_block(std::span<const float> block, float inverse, DType type, std::uint8_t* codes) {
  if (ir::is_float(type)) {
    ir::visit(type, [&]<ir::NarrowFloat T>() {
      std::ranges::transform(block, codes, [=](float number) { return T::round(number * inverse, true).bits; });
    });
    return;
  }
  std::ranges::transform(block, codes, [inverse, grid = Grid(type)](float number) {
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
        if (std::memcmp(own + (((row * columns) + column) * width), other + (((column * rows) + row) * width), width) != 0)
          return false;
      }
    }
  }
  return true;
}

}  // namespace

TensorId block_scales(Match& m, TensorId x, Int axis, Int block, DType type) {
  const std::optional<Lines> lines = lines_of(m, x, axis, type);
  if (!lines) return TensorId::none;
  if (block <= 0 || lines->length() % block != 0)
    return m.fail<TensorId>("blocks of {} do not fill a line of {}", block, lines->length());
  const Grid grid(type);
  const Int blocks = lines->length() / block;
  std::vector<std::byte> bytes(lines->count() * blocks * sizeof(float));
  bool is_finite = true;
  lines->for_each([&](Int line, std::span<const float> numbers) {
    for (Int at = 0; at < blocks; ++at) {
      const std::span<const float> part = numbers.subspan(at * block, block);
      const float peak = peak_of(part);
      is_finite = is_finite && std::isfinite(peak);
      float scale = peak / grid.high;
      if (!std::isnormal(scale)) {
        scale = 0;  // Its inverse would overflow.
      } else if (ir::info(type).bits < 8) {
        scale = fitted_scale(part, peak, grid);
      }
      std::memcpy(&bytes[((line * blocks) + at) * sizeof scale], &scale, sizeof scale);
    }
  });
  if (!is_finite) return m.fail<TensorId>("the weights are not all finite");
  return m.graph.tensors().intern({DType::f32, {lines->count(), blocks}, std::move(bytes)});
}

TensorId quantised(Match& m, TensorId x, Int axis, TensorId scales, DType type) {
  const std::optional<Lines> lines = lines_of(m, x, axis, type);
  if (!lines || !present(scales)) return TensorId::none;
  const ir::Tensor& given = m.graph.tensors()[scales];
  const Int blocks = given.size() / lines->count();
  if (given.shape() != ir::Extents{lines->count(), blocks} || blocks == 0 || lines->length() % blocks != 0 ||
      !ir::is_float(given.type()) || !given.all_finite() || !lines->matrix.all_finite())
    return m.fail<TensorId>("it takes finite weights, and a finite scale for each block of each line");
  const Int block = lines->length() / blocks;
  const int bits = ir::info(type).bits;
  std::vector<std::byte> bytes(ir::byte_count(type, lines->matrix.size()));
  std::vector<std::uint8_t> codes(lines->length());
  lines->for_each([&](Int line, std::span<const float> numbers) {
    for (Int at = 0; at < blocks; ++at) {
      const auto inverse = static_cast<float>(1 / given.number((line * blocks) + at));
      round_block(numbers.subspan(at * block, block), std::isfinite(inverse) ? inverse : 0, type, &codes[at * block]);
    }
    const std::size_t first = line * codes.size();
    if (bits == 8) {
      std::memcpy(&bytes[first], codes.data(), codes.size());
      return;
    }
    for (std::size_t at = 0; at < codes.size(); ++at) ir::write_packed(bytes.data(), first + at, bits, std::byte{codes[at]});
  });
  return m.graph.tensors().intern({type, {lines->count(), lines->length()}, std::move(bytes)});
}

OperandId transposed_twin(Match& m, OperandId x) {
  // Reading a deferred tensor would keep a copy of it.
  const auto matrix = [&](OperandId value) {
    const ir::Tensor* held = m.graph.constant(value);
    return held != nullptr && held->shape().size() == 2 && !held->is_deferred() ? held : nullptr;
  };
  for (std::uint32_t at = 0; matrix(x) != nullptr && at < m.graph.operand_limit(); ++at) {
    const OperandId other{at};
    if (other != x && m.graph[other].use_count > 0 && matrix(other) != nullptr && is_transpose(*matrix(x), *matrix(other)))
      return other;
  }
  return OperandId::none;
}

}  // namespace regraft::engine::builtin
