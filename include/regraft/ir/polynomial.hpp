// Small polynomials with integer coefficients, in one canonical form.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace regraft::ir {

struct Term {
  /// The numbers of the variables, highest first and repeated for a power. Zeros fill the rest.
  std::array<std::uint32_t, 6> factors{};
  std::int64_t coefficient = 0;

  [[nodiscard]] bool is_constant() const { return factors[0] == 0; }
  [[nodiscard]] bool is_linear() const { return factors[0] != 0 && factors[1] == 0; }

  friend bool operator==(const Term&, const Term&) = default;
};

/// Terms with distinct factors and no zero coefficient, in falling order, which puts a constant last.
using Polynomial = std::vector<Term>;

// These give nothing if a coefficient overflows, or the result has too many terms or too high a degree.

/// `left + scale * right`.
std::optional<Polynomial> sum(const Polynomial& left, const Polynomial& right, std::int64_t scale = 1);
std::optional<Polynomial> product(const Polynomial& left, const Polynomial& right);
/// Also nothing if there is a remainder.
std::optional<Polynomial> exact_quotient(Polynomial dividend, const Polynomial& divisor);

}  // namespace regraft::ir
