// Tensors to try a graph on: ordinary ones, and those on which rewrites usually go wrong.
#pragma once

#include <array>

#include "verify/random.hpp"
#include <regraft/grammar/catalog.hpp>
#include <regraft/ir/tensor.hpp>

namespace regraft::verify {

using grammar::Fidelity;
using ir::ElementType;
using ir::Extents;
using ir::Tensor;

enum class Style : std::uint8_t {
  normal,
  extreme,     ///< Zeros, subnormals, the limits of the type, and numbers that narrower types round.
  not_finite,  ///< Normal, with some infinities and NaN.
  ties,        ///< A few whole numbers and halves.
  positive,
  constant,  ///< One number throughout.
  tiny,
  large,
  zero,
};

inline constexpr std::array kStyles{Style::normal,   Style::extreme, Style::not_finite, Style::ties, Style::positive,
                                    Style::constant, Style::tiny,    Style::large,      Style::zero};

/// Under a claim other than `exact`, extremes stay within the range of f32, so that f64 can hold their products.
/// Throws for a complex or unknown type.
Tensor make_tensor(ElementType type, const Extents& shape, Style style, Fidelity claim, Random& random);

/// As an integer, clamped. NaN gives the greatest.
std::int64_t whole(double number);

/// Each element has the low bits of its pattern.
Tensor from_bits(ElementType type, const Extents& shape, std::span<const std::uint64_t> patterns);

}  // namespace regraft::verify
