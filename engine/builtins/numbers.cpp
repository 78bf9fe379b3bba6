#include <regraft/engine/builtins/numbers.hpp>

namespace regraft::engine::builtin {
namespace {

Int unless_overflow(Match& m, bool overflows, const Int& result) {
  return overflows ? m.fail<Int>("an integer overflows") : result;
}

bool can_divide(Match& m, Int a, Int b) {
  return (b != 0 && (a != INT64_MIN || b != -1)) || m.fail("cannot divide {} by {}", a, b);
}

}  // namespace

Int add(Match& m, Int a, Int b) { return unless_overflow(m, __builtin_add_overflow(a, b, &a), a); }
Int subtract(Match& m, Int a, Int b) { return unless_overflow(m, __builtin_sub_overflow(a, b, &a), a); }
Int multiply(Match& m, Int a, Int b) { return unless_overflow(m, __builtin_mul_overflow(a, b, &a), a); }
Int divide(Match& m, Int a, Int b) { return can_divide(m, a, b) ? ir::floor_divide(a, b) : 0; }

Int remainder(Match& m, Int a, Int b) {
  const Int rest = can_divide(m, a, b) ? a % b : 0;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

bool is_near(Float a, Float b, DType type) {
  // Four units of a narrow type would let in constants that are plainly other numbers.
  const ir::ElementInfo& info = ir::info(type);
  const double units = info.bits >= 32 ? 4 : 1;
  return a == b ||
         (std::isfinite(b) && b != 0 && std::abs(a - b) <= units * std::ldexp(1.0, std::ilogb(b) + 1 - info.precision));
}

bool near(Match& /*m*/, Float a, Float b) { return is_near(a, b, DType::f32); }

Dim divide(Match& m, Dim a, Dim b) {
  const bool is_safe = m.graph.shapes().proved_different(b, 0);
  const std::optional<Dim> quotient = is_safe ? m.graph.shapes().divide(a, b) : std::nullopt;
  return quotient ? *quotient : m.fail<Dim>("a divisor may be 0");
}

bool differ(Match& m, List<Dim> a, List<Dim> b) {
  return !std::ranges::equal(a, b, [&](Dim left, Dim right) { return !differ(m, left, right); });
}

Int to_int(Match& m, Dim x) {
  return x.is_static()
             ? x.value()
             : m.fail<Int>([&] { return "the dimension " + m.graph.shapes().to_string(x) + " is not a fixed number"; });
}

Int to_int(Match& m, Float x) {
  return x >= -0x1p63 && x < 0x1p63 ? static_cast<Int>(x) : m.fail<Int>("{} does not fit an integer", x);
}

Int normalized(Match& m, Int axis, Int rank) {
  if (rank < 0 || axis < -rank || axis >= rank) return m.fail<Int>("there is no axis {} at rank {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

List<Int> normalized(Match& m, List<Int> axes, Int rank) {
  return map(m, axes, [&](Int axis) { return normalized(m, axis, rank); });
}

}  // namespace regraft::engine::builtin
