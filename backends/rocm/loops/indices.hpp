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
  std::map<Expr, Size> terms;
  Size constant;

  Linear() = default;
  explicit Linear(Expr index);
  [[nodiscard]] Size coefficient(Expr term) const;
};

Expr operator+(Expr left, Expr right);
Expr operator+(Expr index, Size number);
Expr operator*(Expr index, Size number);
inline Expr operator-(Expr left, Expr right) { return left + (right * -1); }
inline Expr operator-(Expr index, Size number) { return index + -number; }
/// These two round toward minus infinity. The divisor must be positive. Where it turns out to be 0, as with any extent
/// here, the result means nothing, and the builder keeps it from reaching memory.
Expr operator/(Expr index, Size divisor);
Expr operator%(Expr index, Size divisor);

/// Whether `0 <= index < extent`.
Expr inside(Expr index, Size extent);
/// The index where it is inside, and elsewhere some index that is. Thus no load needs a guard.
Expr confine(Expr index, Size extent);
/// A call whose result is known to be an index below `extent`.
Expr index_call(std::string function, std::vector<Expr> arguments, Size extent);
/// Of the integer `value`, which is data and has no range: these two are `inside` and `confine`.
Expr is_index(Expr value, Size extent);
Expr as_index(Expr value, Size extent);

/// Between a row-major position and its coordinates. No extent may be 0.
std::vector<Expr> coordinates(Expr position, std::span<const Size> extents);
Expr position(Expressions& table, std::span<const Expr> coordinates, std::span<const Size> extents);

/// Elements in the order `[outer, first, second, inner]`, kept in the order `[outer, second, first, inner]`.
struct Swap {
  Size first = 1;
  Size second = 1;
  Size inner = 1;

  [[nodiscard]] bool moves_anything() const { return !at_most(first, 1) && !at_most(second, 1); }
  [[nodiscard]] Swap inverse() const { return {second, first, inner}; }
  /// Where the element at this position is kept.
  [[nodiscard]] Expr operator()(Expr at) const;
  friend bool operator==(const Swap&, const Swap&) = default;
};

/// The most that an index, or any step in computing it, is away from 0.
Size magnitude(Expr index);

/// The lane variable under which the offset walks one aligned run of adjacent elements, if there is one.
Expr adjacent_lane(Expr offset);

}  // namespace regraft::rocm
