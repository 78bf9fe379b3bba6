#include "tests/backends/rocm/amd/numbers.hpp"

#include <algorithm>
#include <cmath>

namespace regraft::amd {
namespace {

double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<u64>(exponent + 1023) << 52U); }

}  // namespace

float Format::decode(u32 bits) const {
  const u32 sign = 1U << (exponent_bits + mantissa_bits);
  const u32 magnitude = bits & (sign - 1);
  const u32 exponent = magnitude >> mantissa_bits;
  const u32 mantissa = bits & low_bits(mantissa_bits);
  const u32 significand = exponent == 0 ? mantissa : mantissa + (1U << mantissa_bits);
  float value = significand * power_of_two(std::max<int>(exponent, 1) - bias - mantissa_bits);
  if (specials == Specials::ieee && exponent == low_bits(exponent_bits)) value = mantissa == 0 ? INFINITY : NAN;
  if (specials == Specials::nan_is_all_ones && magnitude == sign - 1) value = NAN;
  if (specials == Specials::nan_is_negative_zero && magnitude == 0 && (bits & sign) != 0) value = NAN;
  return std::bit_cast<float>(bits_of(value) | ((bits & sign) != 0 ? 1U << 31U : 0));
}

u32 Format::encode(double value) const {
  const u32 sign = 1U << (exponent_bits + mantissa_bits);
  u32 magnitude = sign;
  if (const int exponent = std::max(biased_exponent(value) - 1023, 1 - bias); exponent < 128) {
    // A significand that rounds up to 2 carries into the exponent.
    const u32 significand = std::lrint(std::abs(value) * power_of_two(mantissa_bits - exponent));
    magnitude = ((exponent + bias - 1) << mantissa_bits) + significand;
  }
  const u32 negative = std::signbit(value) ? sign : 0;
  if (specials == Specials::nan_is_all_ones) return negative | std::min(magnitude, sign - 1);
  if (specials == Specials::nan_is_negative_zero)
    return magnitude == 0 || magnitude >= sign ? std::min(magnitude, sign) : negative | magnitude;
  const u32 infinity = low_bits(exponent_bits) << mantissa_bits;
  return negative | std::min(magnitude, infinity) | (std::isnan(value) ? 1U << (mantissa_bits - 1) : 0);
}

}  // namespace regraft::amd
