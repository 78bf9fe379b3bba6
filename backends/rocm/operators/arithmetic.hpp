// Arithmetic on data in the notation of formulas. The operators of `Expr` itself are those of indices.
#pragma once

#include <string>
#include <utility>

#include "backends/rocm/loops/expressions.hpp"

namespace regraft::rocm {

/// A float in a type that kernels compute in. A plain number takes the type of the other operand.
struct Real {
  Expr value;

  [[nodiscard]] Real like(double number) const { return {value->table->number(value->type, number)}; }
  /// A function of `ir/scalar`.
  [[nodiscard]] Real map(std::string function) const { return {apply(std::move(function), {value})}; }
  [[nodiscard]] Real with(std::string function, Real other) const {
    return {apply(std::move(function), {value, other.value})};
  }
};

inline Real operator+(Real left, Real right) { return left.with("add", right); }
inline Real operator-(Real left, Real right) { return left.with("sub", right); }
inline Real operator*(Real left, Real right) { return left.with("mul", right); }
inline Real operator+(Real left, double right) { return left + left.like(right); }
inline Real operator-(Real left, double right) { return left - left.like(right); }
inline Real operator-(double left, Real right) { return right.like(left) - right; }
inline Real operator*(Real left, double right) { return left * left.like(right); }

}  // namespace regraft::rocm
