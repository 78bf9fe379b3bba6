#include <regraft/ir/element_type.hpp>

#include <array>
#include <bit>
#include <cfloat>

namespace regraft::ir {
namespace {

constexpr ElementInfo integer(std::string_view name, int bits, bool is_signed) {
  const int precision = is_signed ? bits - 1 : bits;
  const double span = 2 * static_cast<double>(std::uint64_t{1} << static_cast<unsigned>(precision - 1));
  const Category category = is_signed ? Category::signed_integer : Category::unsigned_integer;
  return {name, category, bits, precision, is_signed ? -span : 0, span - 1, 1};
}

constexpr ElementInfo floating(std::string_view name, int bits, int precision, double largest, double smallest,
                               bool infinity, bool nan, bool negative_zero) {
  return {name, Category::floating, bits, precision, -largest, largest, smallest, infinity, nan, negative_zero};
}

constexpr std::array<ElementInfo, kElementTypeCount> kInfo{{
    {"?"},
    floating("f32", 32, 24, FLT_MAX, 0x1p-149, true, true, true),
    integer("u8", 8, false),
    integer("i8", 8, true),
    integer("u16", 16, false),
    integer("i16", 16, true),
    integer("i32", 32, true),
    integer("i64", 64, true),
    {"string", Category::string},
    {"bool", Category::boolean, 8, 1, 0, 1, 1},
    floating("f16", 16, 11, 65504, 0x1p-24, true, true, true),
    floating("f64", 64, 53, DBL_MAX, 0x1p-1074, true, true, true),
    integer("u32", 32, false),
    integer("u64", 64, false),
    {"c64", Category::complex, 64},
    {"c128", Category::complex, 128},
    floating("bf16", 16, 8, 0x1.fep127, 0x1p-133, true, true, true),
    floating("f8e4m3fn", 8, 4, 448, 0x1p-9, false, true, true),
    floating("f8e4m3fnuz", 8, 4, 240, 0x1p-10, false, true, false),
    floating("f8e5m2", 8, 3, 57344, 0x1p-16, true, true, true),
    floating("f8e5m2fnuz", 8, 3, 57344, 0x1p-17, false, true, false),
    integer("u4", 4, false),
    integer("i4", 4, true),
    floating("f4e2m1", 4, 2, 6, 0.5, false, false, true),
    {"f8e8m0", Category::floating, 8, 1, 0x1p-127, 0x1p127, 0x1p-127, false, true, false},
    integer("u2", 2, false),
    integer("i2", 2, true),
    floating("f6e2m3", 6, 4, 7.5, 0x1p-3, false, false, true),
    floating("f6e3m2", 6, 3, 28, 0x1p-4, false, false, true),
}};

}  // namespace

const ElementInfo& info(ElementType type) { return kInfo[static_cast<std::size_t>(type)]; }

std::optional<ElementType> element_type_named(std::string_view name) {
  for (int number = 1; number < kElementTypeCount; ++number) {
    if (kInfo[number].name == name) return element_type_numbered(number);
  }
  return std::nullopt;
}

bool holds_every_value(ElementType target, ElementType source) {
  const ElementInfo& wide = info(target);
  const ElementInfo& narrow = info(source);
  if (narrow.precision == 0) return target == source && source != ElementType::unknown;
  return wide.precision >= narrow.precision && wide.lowest <= narrow.lowest && wide.largest >= narrow.largest &&
         wide.smallest <= narrow.smallest && wide.has_infinity >= narrow.has_infinity &&
         wide.has_nan >= narrow.has_nan && wide.has_negative_zero >= narrow.has_negative_zero;
}

ElementType ElementTypeSet::only() const {
  return std::has_single_bit(bits_) ? element_type_numbered(std::countr_zero(bits_)) : ElementType::unknown;
}

}  // namespace regraft::ir
