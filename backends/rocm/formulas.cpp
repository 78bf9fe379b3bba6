#include <regraft/backends/rocm/formulas.hpp>

#include <algorithm>
#include <bit>

#include <regraft/ir/dimensions.hpp>

namespace regraft::rocm {
namespace {

/// For `2^(s-1) < d <= 2^s`, the multiplier `m = ceil(2^(31+s) / d)` fits in 32 bits, and `n / d` is `n m >> (31 + s)`
/// for any `n` below 2³¹. It goes in the low word, and `s` in the high one.
std::int64_t reciprocal(std::int64_t divisor) {
  const std::uint64_t held = std::clamp<std::int64_t>(divisor, 1, std::int64_t{1} << 31U);
  const std::uint64_t shift = std::bit_width(held - 1);
  return static_cast<std::int64_t>((shift << 32U) | (((std::uint64_t{1} << (31 + shift)) + held - 1) / held));
}

}  // namespace

Number Number::entry(std::size_t position) {
  Number number(static_cast<std::int64_t>(position));
  number.is_entry = true;
  return number;
}

std::int64_t compute(Formula::Kind kind, std::int64_t left, std::int64_t right) {
  const auto extreme = [](bool is_negative) { return is_negative ? -INT64_MAX : INT64_MAX; };
  std::int64_t result = 0;
  switch (kind) {
    using enum Formula::Kind;
    case variable: break;
    case add: return __builtin_add_overflow(left, right, &result) ? extreme(left < 0) : result;
    case subtract: return __builtin_sub_overflow(left, right, &result) ? extreme(left < 0) : result;
    case multiply: return __builtin_mul_overflow(left, right, &result) ? extreme((left < 0) != (right < 0)) : result;
    case divide: return right == 0 ? 0 : ir::floor_divide(std::max(left, -INT64_MAX), right);
    case minimum: return std::min(left, right);
    case maximum: return std::max(left, right);
    case broadcast: return left == 1 ? right : left;
    case capacity:
      for (result = std::max<std::int64_t>(right, 1); result < left;) result = compute(multiply, result, 2);
      break;
    case Formula::Kind::reciprocal: return rocm::reciprocal(left);
  }
  return result;
}

void evaluate(std::span<const Formula> formulas, std::span<std::int64_t> table) {
  for (std::size_t at = 0; at < formulas.size(); ++at) {
    const auto& [kind, left, right] = formulas[at];
    if (kind != Formula::Kind::variable) table[at] = compute(kind, left.in(table), right.in(table));
  }
}

std::vector<std::int64_t> evaluate(std::span<const Number> numbers, std::span<const std::int64_t> table) {
  std::vector<std::int64_t> values(numbers.size());
  std::ranges::transform(numbers, values.begin(), [&](Number number) { return number.in(table); });
  return values;
}

}  // namespace regraft::rocm
