// The three helpers from which the compiler builds a correctly rounded division.
//
// `v_div_scale` scales the numerator, the denominator or both by a power of two, so that the Newton steps which follow
// meet no subnormal, and sets VCC if that changes the quotient. `v_div_fmas` is the last step, and undoes the change
// before it rounds. `v_div_fixup` then gives the quotient its sign, and replaces it if an operand is special. It does
// not divide: a sequence that comes to the wrong quotient returns that.
#include <fmt/format.h>

#include <cmath>

#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"

namespace regraft::amd {
namespace {

template <class T>
constexpr int kScale = sizeof(T) == 8 ? 128 : 64;

/// `value` is the denominator or the numerator. Where both the reciprocal and the quotient are subnormal, AMD's manuals
/// scale the denominator up, which would overflow it. It is scaled down here, which makes the division exact.
template <class T>
Carrying<T> scale(T value, T denominator, T numerator) {
  constexpr int kLargeQuotient = sizeof(T) == 8 ? 768 : 96;
  constexpr int kTinyNumerator = sizeof(T) == 8 ? 53 : 23;
  const auto is_tiny = [](long double exact) { return std::abs(exact) < std::numeric_limits<T>::min(); };
  const T up = std::ldexp(value, kScale<T>);
  const T down = std::ldexp(value, -kScale<T>);
  const bool has_tiny_quotient = is_tiny(static_cast<long double>(numerator) / denominator);
  if (numerator == 0 || denominator == 0) return {std::numeric_limits<T>::quiet_NaN(), false};
  if (biased_exponent(numerator) - biased_exponent(denominator) >= kLargeQuotient)
    return {value == denominator ? up : value, true};
  if (is_tiny(denominator)) return {up, false};
  if (is_tiny(1.0L / denominator))
    return {!has_tiny_quotient || value == denominator ? down : value, has_tiny_quotient};
  if (has_tiny_quotient) return {value == numerator ? up : value, true};
  return {biased_exponent(numerator) <= kTinyNumerator ? up : value, false};
}

template <class T>
T last_step(T residual, T reciprocal, T quotient, bool was_scaled) {
  if (!was_scaled) return std::fma(residual, reciprocal, quotient);
  const double factor = std::ldexp(1.0, std::abs(quotient) >= 1 ? kScale<T> : -kScale<T>);
  return ((static_cast<__float128>(residual) * reciprocal) + quotient) * factor;
}

template <class T>
T fix_up(T quotient, T denominator, T numerator) {
  constexpr int kUnderflow = sizeof(T) == 8 ? -1075 : -150;
  const double above = numerator;
  const double below = denominator;
  const auto is_special = [](double value) { return value == 0 || !std::isfinite(value); };
  if (is_special(above) || is_special(below)) return static_cast<T>(above / below);
  double magnitude = std::isnan(double{quotient}) ? INFINITY : std::abs(double{quotient});
  if (biased_exponent(numerator) - biased_exponent(denominator) < kUnderflow) magnitude = 0;
  return static_cast<T>(std::signbit(above) == std::signbit(below) ? magnitude : -magnitude);
}

template <class T>
void add_for_type(OpcodeTable& table) {
  const auto name = [](std::string_view stem) { return fmt::format("v_div_{}_f{}", stem, kWidth<T>); };
  table.add(name("fixup"), lanewise([](T a, T b, T c) { return fix_up(a, b, c); }, kKeepsRest));
  if constexpr (std::is_floating_point_v<T>) {
    table.add(name("scale"), lanewise([](T a, T b, T c) { return scale(a, b, c); }, kCarriesOut));
    table.add(name("fmas"), lanewise([](T a, T b, T c, bool vcc) { return last_step(a, b, c, vcc); }, kReadsVcc));
  }
}

}  // namespace

void add_division(OpcodeTable& table) {
  add_for_type<Half>(table);
  add_for_type<float>(table);
  add_for_type<double>(table);
}

}  // namespace regraft::amd
