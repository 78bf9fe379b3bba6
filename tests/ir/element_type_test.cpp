#include <regraft/ir/element_type.hpp>

#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "ir/packing.hpp"
#include <regraft/ir/tensor.hpp>

using namespace regraft::ir;

namespace {

/// Every bit pattern of a type of at most 16 bits.
Tensor every_value(ElementType type) {
  const int bits = info(type).bits;
  const int count = type == ElementType::boolean ? 2 : 1 << bits;
  std::vector<std::byte> bytes(byte_count(type, count));
  for (int code = 0; code < count; ++code) {
    write_packed(bytes.data(), bits == 16 ? 2 * code : code, std::min(bits, 8), static_cast<std::byte>(code));
    if (bits == 16) bytes[(2 * code) + 1] = static_cast<std::byte>(code >> 8);
  }
  return {type, {count}, std::move(bytes)};
}

double through(ElementType type, double value) { return Tensor::from_numbers(type, {}, {&value, 1}).number(0); }

bool same(double left, double right) {
  return std::isnan(left) ? std::isnan(right)
                          : std::bit_cast<std::uint64_t>(left) == std::bit_cast<std::uint64_t>(right);
}

}  // namespace

TEST_CASE("holds_every_value agrees with trying every value") {
  for (int from = 1; from < kElementTypeCount; ++from) {
    const ElementType source = element_type_numbered(from);
    if (info(source).precision == 0 || info(source).bits > 16) continue;
    const Tensor values = every_value(source);
    for (int to = 1; to < kElementTypeCount; ++to) {
      const ElementType target = element_type_numbered(to);
      if (info(target).precision == 0) continue;
      bool kept = true;
      for (std::int64_t at = 0; kept && at < values.size(); ++at) {
        kept = same(values.number(at), through(target, values.number(at)));
      }
      CAPTURE(name(source), name(target));
      CHECK(holds_every_value(target, source) == kept);
    }
  }
}

TEST_CASE("wide types hold only what fits their precision") {
  CHECK(holds_every_value(ElementType::f64, ElementType::i32));
  CHECK_FALSE(holds_every_value(ElementType::f32, ElementType::i32));
  CHECK_FALSE(holds_every_value(ElementType::f64, ElementType::i64));
  CHECK_FALSE(holds_every_value(ElementType::i64, ElementType::u64));
  CHECK_FALSE(holds_every_value(ElementType::string, ElementType::u8));
}

TEST_CASE("narrow floats round to nearest, ties to even") {
  CHECK(through(ElementType::f16, 2049) == 2048);
  CHECK(through(ElementType::f16, 2051) == 2052);
  CHECK(through(ElementType::f16, 0x1p-25) == 0);
  CHECK(std::isinf(through(ElementType::f16, 65520)));
  CHECK(through(ElementType::f8e4m3fn, 464) == 448);
  CHECK(std::isnan(through(ElementType::f8e4m3fn, 465)));
  CHECK_FALSE(std::signbit(through(ElementType::f8e4m3fnuz, -1e-9)));
}
