// Index arithmetic, simplified by what is known of each index's range. Splitting a position into coordinates and
// joining them again cancels, which is what makes a chain of views free and shows which accesses are adjacent.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "backends/rocm/loops/expressions.hpp"

namespace regraft::rocm {

/// An index as a constant plus multiples of indices that are not sums.
struct Linear {
  std::map<Expr, std::int64_t> terms;
  std::int64_t constant = 0;

  Linear() = default;
  explicit Linear(Expr index);
  [[nodiscard]] std::int64_t coefficient(Expr term) const;
};

Expr operator+(Expr left, Expr right);
Expr operator+(Expr index, std::int64_t number);
Expr operator*(Expr index, std::int64_t number);
inline Expr operator-(Expr left, Expr right) { return left + (right * -1); }
inline Expr operator-(Expr index, std::int64_t number) { return index + -number; }
/// These two round toward minus infinity. The divisor must be positive.
Expr operator/(Expr index, std::int64_t divisor);
Expr operator%(Expr index, std::int64_t divisor);

/// Whether `0 <= index < extent`.
Expr inside(Expr index, std::int64_t extent);
/// The index where it is inside, and elsewhere some index that is. Thus no load needs a guard.
Expr confine(Expr index, std::int64_t extent);
/// A call whose result is known to be an index below `extent`.
Expr index_call(std::string function, std::vector<Expr> arguments, std::int64_t extent);

/// Between a row-major position and its coordinates. No extent may be 0.
std::vector<Expr> coordinates(Expr position, std::span<const std::int64_t> extents);
Expr position(Expressions& table, std::span<const Expr> coordinates, std::span<const std::int64_t> extents);

/// Elements in the order `[outer, first, second, inner]`, kept in the order `[outer, second, first, inner]`.
struct Swap {
  std::int64_t first = 1;
  std::int64_t second = 1;
  std::int64_t inner = 1;

  [[nodiscard]] bool moves_anything() const { return first > 1 && second > 1; }
  [[nodiscard]] Swap inverse() const { return {second, first, inner}; }
  /// Where the element at this position is kept.
  [[nodiscard]] Expr operator()(Expr at) const;
  friend bool operator==(const Swap&, const Swap&) = default;
};

inline std::int64_t divide_up(std::int64_t number, std::int64_t divisor) { return (number + divisor - 1) / divisor; }
inline std::int64_t round_up(std::int64_t number, std::int64_t unit) { return divide_up(number, unit) * unit; }

/// The lane variable under which the offset walks one aligned run of adjacent elements, if there is one.
Expr adjacent_lane(Expr offset);

}  // namespace regraft::rocm
