#include "verify/values.hpp"

#include <cmath>
#include <cstring>

#include "ir/packing.hpp"
#include <regraft/support/error.hpp>

namespace regraft::verify {
namespace {

double extreme_real(const ir::ElementInfo& type, Fidelity claim, Random& random) {
  const ir::ElementInfo& range = claim != Fidelity::exact && type.bits > 32 ? ir::info(ElementType::f32) : type;
  const double sign = random.one_in(2) ? 1 : -1;
  const double step = std::ldexp(1, 1 - type.precision);
  const double power = std::ldexp(1, random.pick({7, 8, 11, 15, 16, 24, 31, 32, 53, 63}));
  // Just past a tie of a narrower type, which two roundings in a row get wrong.
  const double tie = 1 + std::ldexp(1, -random.pick({3, 4, 8, 11, 24})) + (random.one_in(2) ? step : 0);
  const double size = random.pick({0.0, 0.0, 0.0, range.smallest, range.smallest / step, range.largest, range.largest,
                                   1.0, 1 + step, 0.5, 2.5, tie, power, power + 1, power - 1, random.normal()});
  return sign * std::min(size, range.largest);
}

double real(const ir::ElementInfo& type, Style style, Fidelity claim, Random& random) {
  const double normal = random.normal();
  switch (style) {
    case Style::extreme: return extreme_real(type, claim, random);
    case Style::not_finite: return random.one_in(4) ? random.pick<double>({HUGE_VAL, -HUGE_VAL, NAN}) : normal;
    case Style::ties: return static_cast<double>(random.between(-4, 4)) / 2;
    case Style::positive: return std::abs(normal) + 0.125;
    case Style::tiny: return normal / 4096;
    case Style::large: return normal * 24;
    case Style::zero: return 0;
    default: return normal;
  }
}

/// It wraps to the type.
std::int64_t integer(const ir::ElementInfo& type, Style style, Random& random) {
  if (type.category == ir::Category::boolean) return style == Style::zero ? 0 : random.between(0, 1);
  const std::int64_t sign = type.lowest < 0 && random.one_in(2) ? -1 : 1;
  switch (style) {
    case Style::extreme: {
      const std::uint64_t power = std::uint64_t{1} << random.pick<std::size_t>({0, type.bits - 1U, random.below(64)});
      return static_cast<std::int64_t>((power + random.between(-1, 1)) * sign);
    }
    case Style::not_finite: return static_cast<std::int64_t>(random.bits());
    case Style::ties: return random.between(0, 1);
    case Style::positive: return random.between(1, 7);
    case Style::tiny: return sign * random.between(0, 1);
    case Style::large: return sign * random.between(1, 120);
    case Style::zero: return 0;
    default: return sign * random.between(0, 4);
  }
}

template <class Draw>
auto fill(const Extents& shape, Style style, const Draw& draw) {
  std::vector<decltype(draw())> elements(ir::element_count(shape), draw());
  if (style != Style::constant) std::ranges::generate(elements, draw);
  return elements;
}

}  // namespace

Tensor make_tensor(ElementType type, const Extents& shape, Style style, Fidelity claim, Random& random) {
  const ir::ElementInfo& facts = ir::info(type);
  if (type == ElementType::string) return {shape, fill(shape, style, [&] { return std::to_string(random.below(3)); })};
  if (facts.precision == 0) throw Error("there are no test values of the type {}", facts.name);
  if (!ir::is_float(type)) {
    return Tensor::from_integers(type, shape, fill(shape, style, [&] { return integer(facts, style, random); }));
  }
  return Tensor::from_numbers(type, shape, fill(shape, style, [&] { return real(facts, style, claim, random); }));
}

std::int64_t whole(double number) {
  return std::abs(number) < 0x1p63 ? static_cast<std::int64_t>(number) : number < 0 ? INT64_MIN : INT64_MAX;
}

Tensor from_bits(ElementType type, const Extents& shape, std::span<const std::uint64_t> patterns) {
  const std::size_t bits = ir::info(type).bits;
  std::vector<std::byte> bytes(ir::byte_count(type, std::ssize(patterns)));
  for (std::size_t at = 0; at < patterns.size(); ++at) {
    if (bits >= 8) {
      std::memcpy(&bytes[at * bits / 8], &patterns[at], bits / 8);
    } else {
      ir::write_packed(bytes.data(), at, bits, static_cast<std::byte>(patterns[at]));
    }
  }
  return {type, shape, std::move(bytes)};
}

}  // namespace regraft::verify
