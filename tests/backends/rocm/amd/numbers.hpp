// The types of a lane's values. They share no code with ir/scalar/, since they judge kernels that are made of it.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace regraft::amd {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

/// A float of at most 16 bits.
struct Format {
  enum class Specials { ieee, nan_is_all_ones, nan_is_negative_zero };

  int exponent_bits = 0;
  int mantissa_bits = 0;
  int bias = 0;
  Specials specials = Specials::ieee;

  [[nodiscard]] float decode(u32 bits) const;
  /// Rounds to the nearest, and ties to even. What is too large becomes an infinity, or NaN if there is none.
  [[nodiscard]] u32 encode(double value) const;
};

inline constexpr Format kF16{5, 10, 15};
inline constexpr Format kE5m2{5, 2, 15};
inline constexpr Format kE4m3{4, 3, 7, Format::Specials::nan_is_all_ones};
inline constexpr Format kE5m2Fnuz{5, 2, 16, Format::Specials::nan_is_negative_zero};
inline constexpr Format kE4m3Fnuz{4, 3, 8, Format::Specials::nan_is_negative_zero};

/// Arithmetic on these is done in doubles, which are wide enough that rounding afterwards is rounding once.
class Half {
 public:
  Half() = default;
  explicit Half(double value) : bits_(kF16.encode(value)) {}
  operator double() const { return kF16.decode(bits_); }  // NOLINT(google-explicit-constructor): it is exact

 private:
  u16 bits_;
};

template <class T>
inline constexpr bool kIsFloat = std::is_floating_point_v<T> || std::is_same_v<T, Half>;
template <class T>
inline constexpr u32 kWidth = 8 * sizeof(T);
template <class T>
inline constexpr u32 kMantissaBits = sizeof(T) == 8 ? 52 : (sizeof(T) == 4 ? 23 : 10);
/// The unsigned integer of the same size.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 8, u64, std::conditional_t<sizeof(T) == 4, u32, u16>>;

template <class T>
Bits<T> bits_of(T value) {
  return std::bit_cast<Bits<T>>(value);
}

/// The exponent's field: 0 for zeros and subnormals.
template <class T>
int biased_exponent(T value) {
  return static_cast<Bits<T>>(bits_of(value) << 1U) >> (kMantissaBits<T> + 1);
}

constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

}  // namespace regraft::amd
