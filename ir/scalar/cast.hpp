// Conversion between all element types, defined for every value.
#pragma once

#include "ir/scalar/narrow.hpp"

namespace regraft::scalar {

template <class A, class B>
constexpr bool kSame = false;
template <class A>
inline constexpr bool kSame<A, A> = true;

template <class T>
constexpr bool kFloat = kSame<T, float> || kSame<T, double>;
template <class T>
constexpr bool kSigned = static_cast<T>(-1) < static_cast<T>(0);
template <class T>
constexpr bool kNarrowFloat = requires { T::round(0.0F); };
template <class T>
constexpr bool kNarrowInteger = requires { T::wrap(0); };

/// The limits of an integer type.
template <class T>
constexpr T kHighest = static_cast<T>(~0ULL >> (64 - (8 * sizeof(T)) + (kSigned<T> ? 1 : 0)));
template <class T>
constexpr T kLowest = static_cast<T>(~kHighest<T>);

/// A float that rounds to any narrower format as `value` itself would: if it is inexact, its last bit is set.
template <class T>
REGRAFT_SCALAR float round_to_odd(T value) {
  if constexpr (kSame<T, float> || sizeof(T) <= 2) {
    return static_cast<float>(value);
  } else if constexpr (kSame<T, double>) {
    const auto nearest = static_cast<float>(value);
    const auto bits = bits_as<unsigned>(nearest);
    if (!(nearest < value || nearest > value)) return nearest;
    const bool overshot = value < 0 ? nearest < value : nearest > value;
    return bits_as<float>((overshot ? bits - 1 : bits) | 1U);
  } else {
    // Of an integer too long for a double, all that matters in the low bits is whether any is set.
    constexpr unsigned long long kLow = 0x7ff;
    const auto nearest = static_cast<double>(value);
    const auto bits = static_cast<unsigned long long>(value);
    if ((nearest > -0x1p53 && nearest < 0x1p53) || (bits & kLow) == 0) return round_to_odd(nearest);
    return round_to_odd(static_cast<double>(static_cast<T>((bits & ~kLow) | (kLow + 1))));
  }
}

/// ONNX's Cast. Floats round once, to nearest even, and integers keep their low bits. A float becomes an integer by
/// truncation, clamped to the range, with 0 for NaN. `saturate` matters only to the 8-bit floats.
template <class To, class From>
REGRAFT_SCALAR To cast(From value, bool saturate = true) {
  if constexpr (kNarrowFloat<From> || kNarrowInteger<From>) {
    return cast<To>(value.widen(), saturate);
  } else if constexpr (kNarrowFloat<To>) {
    return To::round(round_to_odd(value), saturate && sizeof(To) == 1);
  } else if constexpr (kNarrowInteger<To>) {
    return To::wrap(cast<long long>(value));
  } else if constexpr (kSame<To, bool>) {
    return value != From{0};
  } else if constexpr (kFloat<From> && !kFloat<To>) {
    if (value >= static_cast<From>(kHighest<To>)) return kHighest<To>;
    if (value > static_cast<From>(kLowest<To>)) return static_cast<To>(value);
    return value < 0 ? kLowest<To> : To{0};
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace regraft::scalar
