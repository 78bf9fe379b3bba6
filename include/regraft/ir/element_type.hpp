// The element types of tensors, and the facts about each that rules depend on.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace regraft::ir {

/// Numbered as in ONNX, so an attribute such as Cast's `to` holds one of these as an integer.
enum class ElementType : std::uint8_t {
  // clang-format off
  unknown, f32, u8, i8, u16, i16, i32, i64, string, boolean, f16, f64, u32, u64, c64, c128, bf16,
  f8e4m3fn, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, u4, i4, f4e2m1, f8e8m0, u2, i2, f6e2m3, f6e3m2,
  // clang-format on
};

inline constexpr int kElementTypeCount = static_cast<int>(ElementType::f6e3m2) + 1;

enum class Category : std::uint8_t { unknown, boolean, signed_integer, unsigned_integer, floating, complex, string };

struct ElementInfo {
  std::string_view name;
  Category category = Category::unknown;
  int bits = 0;       ///< Of one element. Types under 8 bits are packed, low bits first.
  int precision = 0;  ///< Significant binary digits.
  double lowest = 0;
  double largest = 0;
  double smallest = 0;  ///< The least positive value.
  bool has_infinity = false;
  bool has_nan = false;
  bool has_negative_zero = false;
};

const ElementInfo& info(ElementType type);

inline std::string_view name(ElementType type) { return info(type).name; }
std::optional<ElementType> element_type_named(std::string_view name);

/// `unknown` for a number that names no type.
constexpr ElementType element_type_numbered(std::int64_t number) {
  return number > 0 && number < kElementTypeCount ? static_cast<ElementType>(number) : ElementType::unknown;
}

inline bool is_float(ElementType type) { return info(type).category == Category::floating; }
inline bool is_integer(ElementType type) {
  return info(type).category == Category::signed_integer || info(type).category == Category::unsigned_integer;
}

/// The four formats made for arithmetic. f8e8m0, which holds only scales, is not one.
constexpr bool is_fp8(ElementType type) { return type >= ElementType::f8e4m3fn && type <= ElementType::f8e5m2fnuz; }

/// Whether a cast from `source` to `target` keeps every value: infinities, NaN and the sign of zero too.
bool holds_every_value(ElementType target, ElementType source);

class ElementTypeSet {
 public:
  static constexpr ElementTypeSet all() { return ElementTypeSet(UINT32_MAX); }
  constexpr ElementTypeSet() = default;

  constexpr void insert(ElementType type) { bits_ |= bit(type); }
  constexpr void insert(ElementTypeSet types) { bits_ |= types.bits_; }
  [[nodiscard]] constexpr bool contains(ElementType type) const { return (bits_ & bit(type)) != 0; }
  /// The set's only member, or else `unknown`.
  [[nodiscard]] ElementType only() const;

  friend bool operator==(ElementTypeSet, ElementTypeSet) = default;

 private:
  constexpr explicit ElementTypeSet(std::uint32_t bits) : bits_(bits) {}
  static constexpr std::uint32_t bit(ElementType type) { return 1U << static_cast<unsigned>(type); }

  std::uint32_t bits_ = 0;
};

}  // namespace regraft::ir
