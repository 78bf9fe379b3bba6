// The number formats that C++ lacks. This file includes nothing, because generated kernels include it too.
#pragma once

#ifndef REGRAFT_SCALAR
#define REGRAFT_SCALAR inline
#endif

namespace regraft::scalar {

template <class To, class From>
REGRAFT_SCALAR To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  union {
    From from;
    To to;
  } both{from};
  return both.to;
}

/// What a format does with its highest exponent and its negative zero.
enum class Specials : unsigned char {
  ieee,           ///< Infinities and NaNs.
  finite,         ///< "FN": one NaN of each sign, with every bit set.
  unsigned_zero,  ///< "FNUZ": one NaN, where negative zero would be.
  none,
};

template <class Bits, unsigned kExponent, unsigned kMantissa, Specials kSpecials>
struct NarrowFloat {
  static constexpr int kBias = (1 << (kExponent - 1)) - (kSpecials == Specials::unsigned_zero ? 0 : 1);
  static constexpr unsigned kSign = 1U << (kExponent + kMantissa);
  static constexpr unsigned kInfinity = kSign - (1U << kMantissa);
  static constexpr unsigned kLargest = kSpecials == Specials::ieee     ? kInfinity - 1
                                       : kSpecials == Specials::finite ? kSign - 2
                                                                       : kSign - 1;
  static constexpr unsigned kNan =
      kSpecials == Specials::unsigned_zero || kSpecials == Specials::none ? kSign : kSign - 1;
  Bits bits;

  /// Rounds to nearest, ties to even. What is out of range, an infinity too, becomes the largest value under
  /// `saturate`, and otherwise an infinity or, in a format without one, NaN.
  static REGRAFT_SCALAR NarrowFloat round(float value, bool saturate = false) {
    const auto source = bits_as<unsigned>(value);
    const unsigned sign = (source >> 31U) != 0 ? kSign : 0;
    const unsigned magnitude = source & 0x7fffffffU;
    if (magnitude > 0x7f800000U) return {static_cast<Bits>(sign | kNan)};
    unsigned code = round_magnitude(magnitude);
    if (code > kLargest) {
      code = saturate || kSpecials == Specials::none ? kLargest : kSpecials == Specials::ieee ? kInfinity : kNan;
    }
    return {static_cast<Bits>(code == 0 && kSpecials == Specials::unsigned_zero ? 0 : sign | code)};
  }

  [[nodiscard]] REGRAFT_SCALAR float widen() const {
    const unsigned sign = (bits & kSign) != 0 ? 0x80000000U : 0;
    const unsigned code = bits & (kSign - 1);
    if (kSpecials == Specials::ieee && code == kInfinity) return bits_as<float>(sign | 0x7f800000U);
    if (code > kLargest || (kSpecials == Specials::unsigned_zero && bits == kNan)) return bits_as<float>(0x7fc00000U);
    // Read as a float, the code is off by the difference of the biases, whether it is subnormal or not.
    return bits_as<float>(sign | code << (23 - kMantissa)) * bits_as<float>(static_cast<unsigned>(254 - kBias) << 23U);
  }

 private:
  static REGRAFT_SCALAR unsigned round_magnitude(unsigned magnitude) {
    constexpr unsigned kDropped = 23 - kMantissa;
    constexpr unsigned kRebias = static_cast<unsigned>(127 - kBias) << 23U;
    if (magnitude < kRebias + (1U << 23U)) {
      // Adding a power of two whose last place is the subnormal step makes the hardware do the rounding.
      constexpr unsigned kShifter = kRebias + ((kDropped + 1) << 23U);
      return bits_as<unsigned>(bits_as<float>(magnitude) + bits_as<float>(kShifter)) - kShifter;
    }
    return (magnitude - kRebias + (1U << (kDropped - 1)) - 1 + ((magnitude >> kDropped) & 1U)) >> kDropped;
  }
};

using F16 = NarrowFloat<unsigned short, 5, 10, Specials::ieee>;
using BF16 = NarrowFloat<unsigned short, 8, 7, Specials::ieee>;
using F8E4M3FN = NarrowFloat<unsigned char, 4, 3, Specials::finite>;
using F8E4M3FNUZ = NarrowFloat<unsigned char, 4, 3, Specials::unsigned_zero>;
using F8E5M2 = NarrowFloat<unsigned char, 5, 2, Specials::ieee>;
using F8E5M2FNUZ = NarrowFloat<unsigned char, 5, 2, Specials::unsigned_zero>;
using F6E2M3 = NarrowFloat<unsigned char, 2, 3, Specials::none>;
using F6E3M2 = NarrowFloat<unsigned char, 3, 2, Specials::none>;
using F4E2M1 = NarrowFloat<unsigned char, 2, 1, Specials::none>;

/// A power of two, or NaN.
struct F8E8M0 {
  unsigned char bits;

  /// Rounds up, as Cast does by default.
  static REGRAFT_SCALAR F8E8M0 round(float value, bool saturate = false) {
    const unsigned magnitude = bits_as<unsigned>(value) & 0x7fffffffU;
    if (magnitude > 0x7f800000U) return {255};
    const unsigned code = magnitude <= 0x00400000U ? 0 : (magnitude + 0x007fffffU) >> 23U;
    return {static_cast<unsigned char>(code == 255 && saturate ? 254 : code)};
  }

  [[nodiscard]] REGRAFT_SCALAR float widen() const {
    return bits_as<float>(bits == 255 ? 0x7fc00000U : bits == 0 ? 0x00400000U : static_cast<unsigned>(bits) << 23U);
  }
};

template <unsigned kBits, bool kSigned>
struct NarrowInteger {
  unsigned char bits;

  /// Keeps the low bits.
  static REGRAFT_SCALAR NarrowInteger wrap(long long value) {
    return {static_cast<unsigned char>(static_cast<unsigned long long>(value) & ((1U << kBits) - 1))};
  }

  [[nodiscard]] REGRAFT_SCALAR int widen() const {
    return kSigned && bits >= 1U << (kBits - 1) ? bits - (1 << kBits) : bits;
  }
};

using I4 = NarrowInteger<4, true>;
using U4 = NarrowInteger<4, false>;
using I2 = NarrowInteger<2, true>;
using U2 = NarrowInteger<2, false>;

}  // namespace regraft::scalar
