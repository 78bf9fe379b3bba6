// Arithmetic, comparison and logic on bool, the integers, float and double. Integers wrap, and nothing traps.
#pragma once

#include "ir/scalar/cast.hpp"

/// A function of the C library. Device compilers declare these themselves, and host compilers have them built in.
#if defined(__HIP__) || defined(__CUDACC__)
#define REGRAFT_MATH(name) ::name
#else
#define REGRAFT_MATH(name) __builtin_##name
#endif

#define REGRAFT_UNARY(name, function)                                         \
  REGRAFT_SCALAR float name(float x) { return REGRAFT_MATH(function##f)(x); } \
  REGRAFT_SCALAR double name(double x) { return REGRAFT_MATH(function)(x); }

namespace regraft::scalar {

/// The form in which an integer's arithmetic wraps. A float is left as it is.
template <class T>
REGRAFT_SCALAR auto wrapping(T x) {
  if constexpr (kFloat<T>) {
    return x;
  } else if constexpr (sizeof(T) == 8) {
    return static_cast<unsigned long long>(x);
  } else {
    return static_cast<unsigned>(x);
  }
}

// clang-format off
template <class T> REGRAFT_SCALAR T add(T x, T y) { return static_cast<T>(wrapping(x) + wrapping(y)); }
template <class T> REGRAFT_SCALAR T sub(T x, T y) { return static_cast<T>(wrapping(x) - wrapping(y)); }
template <class T> REGRAFT_SCALAR T mul(T x, T y) { return static_cast<T>(wrapping(x) * wrapping(y)); }
template <class T> REGRAFT_SCALAR T neg(T x) { return static_cast<T>(-wrapping(x)); }

template <class T> REGRAFT_SCALAR bool equal(T x, T y) { return x == y; }
template <class T> REGRAFT_SCALAR bool less(T x, T y) { return x < y; }
template <class T> REGRAFT_SCALAR bool less_or_equal(T x, T y) { return x <= y; }
template <class T> REGRAFT_SCALAR bool greater(T x, T y) { return x > y; }
template <class T> REGRAFT_SCALAR bool greater_or_equal(T x, T y) { return x >= y; }
template <class T> REGRAFT_SCALAR bool is_nan(T x) { return !equal(x, x); }
template <class T> REGRAFT_SCALAR T where(bool condition, T x, T y) { return condition ? x : y; }

/// NaN wins.
template <class T> REGRAFT_SCALAR T max(T x, T y) { return x < y || is_nan(y) ? y : x; }
template <class T> REGRAFT_SCALAR T min(T x, T y) { return y < x || is_nan(y) ? y : x; }
/// `high` wins over `low`, and NaN in `x` over both.
template <class T> REGRAFT_SCALAR T clip(T x, T low, T high) { return where(high < x || (x < low && high < low), high, where(x < low, low, x)); }

template <class T> REGRAFT_SCALAR T bitwise_and(T x, T y) { return static_cast<T>(wrapping(x) & wrapping(y)); }
template <class T> REGRAFT_SCALAR T bitwise_or(T x, T y) { return static_cast<T>(wrapping(x) | wrapping(y)); }
template <class T> REGRAFT_SCALAR T bitwise_xor(T x, T y) { return static_cast<T>(wrapping(x) ^ wrapping(y)); }
template <class T> REGRAFT_SCALAR T bitwise_not(T x) { return static_cast<T>(~wrapping(x)); }
// clang-format on

REGRAFT_SCALAR bool logical_and(bool x, bool y) { return x && y; }
REGRAFT_SCALAR bool logical_or(bool x, bool y) { return x || y; }
REGRAFT_SCALAR bool logical_xor(bool x, bool y) { return x != y; }
REGRAFT_SCALAR bool logical_not(bool x) { return !x; }

/// Of unsigned integers. A shift by the width or more gives 0.
template <class T>
REGRAFT_SCALAR T shift_left(T x, T by) {
  return wrapping(by) < 8 * sizeof(T) ? static_cast<T>(wrapping(x) << wrapping(by)) : T{0};
}
template <class T>
REGRAFT_SCALAR T shift_right(T x, T by) {
  return wrapping(by) < 8 * sizeof(T) ? static_cast<T>(wrapping(x) >> wrapping(by)) : T{0};
}

/// Integers truncate, and an integer divided by zero is 0.
template <class T>
REGRAFT_SCALAR T div(T x, T y) {
  if constexpr (!kFloat<T>) {
    if (y == 0) return 0;
    if (kSigned<T> && y == static_cast<T>(-1)) return neg(x);
  }
  return static_cast<T>(x / y);
}

/// The remainder with the sign of `x`: Mod with `fmod` set. An integer's remainder by zero is 0.
template <class T>
REGRAFT_SCALAR T fmod(T x, T y) {
  if constexpr (kSame<T, float>) {
    return REGRAFT_MATH(fmodf)(x, y);
  } else if constexpr (kSame<T, double>) {
    return REGRAFT_MATH(fmod)(x, y);
  } else {
    return y == 0 || (kSigned<T> && y == static_cast<T>(-1)) ? T{0} : static_cast<T>(x % y);
  }
}

/// The remainder with the sign of `y`.
template <class T>
REGRAFT_SCALAR T mod(T x, T y) {
  const T rest = fmod(x, y);
  return rest != 0 && less(rest, T{0}) != less(y, T{0}) ? add(rest, y) : rest;
}

REGRAFT_UNARY(abs, fabs)
template <class T>
REGRAFT_SCALAR T abs(T x) {
  return less(x, T{0}) ? neg(x) : x;
}

template <class T>
REGRAFT_SCALAR T sign(T x) {
  return is_nan(x) ? x : static_cast<T>(int{greater(x, T{0})} - int{less(x, T{0})});
}

template <class T>
REGRAFT_SCALAR bool is_inf(T x, bool detect_negative = true, bool detect_positive = true) {
  const auto infinity = static_cast<T>(bits_as<float>(0x7f800000U));
  return (detect_positive && x == infinity) || (detect_negative && x == -infinity);
}

/// The result has the type of the base. An integer to a negative power truncates, and is 0 for a base of 0.
template <class T, class Exponent>
REGRAFT_SCALAR T pow(T x, Exponent y) {
  if constexpr (kSame<T, float> && kSame<Exponent, float>) {
    return y == 2 ? x * x : REGRAFT_MATH(powf)(x, y);
  } else if constexpr (kFloat<T> || kFloat<Exponent>) {
    return cast<T>(REGRAFT_MATH(pow)(static_cast<double>(x), static_cast<double>(y)));
  } else {
    if (less(y, Exponent{0}) && abs(x) != 1) return 0;
    T result = 1;
    for (auto rest = wrapping(y); rest != 0; rest >>= 1U, x = mul(x, x)) {
      if ((rest & 1U) != 0) result = mul(result, x);
    }
    return result;
  }
}

}  // namespace regraft::scalar
