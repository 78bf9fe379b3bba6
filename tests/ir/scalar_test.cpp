#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <limits>

#include "ir/scalar/operations.hpp"

namespace regraft::scalar {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

TEST_CASE("integer arithmetic is defined on every input") {
  CHECK(div(7, 0) == 0);
  CHECK(div(-7, 2) == -3);
  CHECK(div(INT32_MIN, -1) == INT32_MIN);
  CHECK(fmod(INT32_MIN, -1) == 0);
  CHECK(fmod(-7, 3) == -1);
  CHECK(mod(-7, 3) == 2);
  CHECK(mod(7, 0) == 0);
  CHECK(add(INT64_MAX, std::int64_t{1}) == INT64_MIN);
  CHECK(mul<std::uint16_t>(65535, 65535) == 1);
  CHECK(abs(INT32_MIN) == INT32_MIN);
  CHECK(shift_left(1U, 32U) == 0);
  CHECK(shift_right<std::uint8_t>(128, 7) == 1);
  CHECK(pow(3, 4) == 81);
  CHECK(pow(2, -1) == 0);
  CHECK(pow(-1, -3) == -1);
}

TEST_CASE("a float becomes an integer by truncation, within its range") {
  CHECK(cast<std::int32_t>(-2.9F) == -2);
  CHECK(cast<std::int32_t>(kNan) == 0);
  CHECK(cast<std::int32_t>(3e9F) == INT32_MAX);
  CHECK(cast<std::int64_t>(-kInfinity) == INT64_MIN);
  CHECK(cast<std::uint64_t>(0x1p64) == UINT64_MAX);
  CHECK(cast<std::uint8_t>(-5.0F) == 0);
  CHECK(cast<bool>(kNan));
}

TEST_CASE("a cast to a narrow float rounds once") {
  // Each of these is just past a tie, and on it once rounded to float.
  CHECK(cast<F16>(1 + 0x1p-11 + 0x1p-40).widen() == 1 + 0x1p-10F);
  CHECK(cast<BF16>((1 << 30) + (1 << 22) + 1).widen() == 0x1p30F + 0x1p23F);
  CHECK(cast<BF16>(-((1LL << 62) + (1LL << 54) + 1)).widen() == -(0x1p62F + 0x1p55F));
  CHECK(cast<F16>(1e300).widen() == kInfinity);
}

TEST_CASE("only the 8-bit floats saturate") {
  CHECK(cast<F16>(1e6F).widen() == kInfinity);
  CHECK(cast<F8E4M3FN>(1e6F).widen() == 448);
  CHECK(std::isnan(cast<F8E4M3FN>(1e6F, false).widen()));
  CHECK(cast<F8E5M2>(F8E5M2::round(kInfinity)).widen() == 57344);
}

TEST_CASE("NaN passes through the operations that choose") {
  CHECK(std::isnan(max(1.0F, kNan)));
  CHECK(std::isnan(min(kNan, 1.0F)));
  CHECK(std::isnan(relu(kNan)));
  CHECK(std::isnan(clip(kNan, 0.0F, 1.0F)));
  CHECK(clip(0, 5, 3) == 3);
}

TEST_CASE("activations hold up at the ends of the range") {
  CHECK(softplus(1000.0F) == 1000);
  CHECK(sigmoid(-1000.0F) == 0);
  CHECK(mish(1000.0) == 1000);
  CHECK(round(2.5F) == 2);
}

}  // namespace
}  // namespace regraft::scalar
