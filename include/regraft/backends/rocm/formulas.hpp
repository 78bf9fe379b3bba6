// The sizes that a program works out while it runs, as one table in which each entry follows from earlier ones.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace regraft::rocm {

/// An integer, or an entry of the table.
struct Number {
  Number() = default;
  Number(std::int64_t integer) : value(integer) {}  // NOLINT(*-explicit-*): an integer is a number
  static Number entry(std::size_t position);

  std::int64_t value = 0;
  bool is_entry = false;

  [[nodiscard]] std::int64_t in(std::span<const std::int64_t> table) const { return is_entry ? table[value] : value; }
  friend auto operator<=>(const Number&, const Number&) = default;
};

struct Formula {
  enum class Kind : std::uint8_t {
    variable,  ///< Set by the inputs' shapes, or by a stage.
    add,
    subtract,
    multiply,
    divide,  ///< Rounds down, and gives 0 for a divisor of 0.
    minimum,
    maximum,
    broadcast,   ///< The left one, unless that is 1.
    capacity,    ///< The right one, doubled until it is no less than the left.
    reciprocal,  ///< Of the left one, in the form in which `quotient` in device/library.hip takes a divisor.
  };

  Kind kind = Kind::variable;
  Number left;
  Number right;

  friend auto operator<=>(const Formula&, const Formula&) = default;
};

/// A result that would overflow is the nearest that does not.
std::int64_t compute(Formula::Kind kind, std::int64_t left, std::int64_t right);
/// Brings all but the variables up to date.
void evaluate(std::span<const Formula> formulas, std::span<std::int64_t> table);
std::vector<std::int64_t> evaluate(std::span<const Number> numbers, std::span<const std::int64_t> table);

}  // namespace regraft::rocm
