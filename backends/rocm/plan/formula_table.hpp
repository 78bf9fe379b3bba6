// Turns sizes into the formulas that a program evaluates, and into typical values for estimates.
#pragma once

#include <map>
#include <set>

#include "backends/rocm/loops/sizes.hpp"
#include <regraft/backends/rocm/formulas.hpp>

namespace regraft::rocm {

template <class T>
using BySize = std::map<Size, T, Size::Order>;
using SizeSet = std::set<Size, Size::Order>;

/// The symbols and unknowns that a size is made of.
SizeSet variables_in(Size size);

class FormulaTable {
 public:
  /// It appends to these, which must outlive it.
  explicit FormulaTable(std::vector<Formula>& formulas) : formulas_(formulas) {}

  /// A symbol or an unknown is a variable, unless it has been defined.
  Number number(Size size);
  std::vector<Number> numbers(std::span<const Size> sizes);
  Number add(const Formula& formula);
  void define(Size symbol, Number value) { numbers_[symbol] = value; }
  [[nodiscard]] bool has(Size size) const { return numbers_.contains(size); }

 private:
  std::vector<Formula>& formulas_;
  BySize<Number> numbers_;
  std::map<Formula, Number> shared_;
};

/// The sizes for which a plan is tuned. It is right for any.
class Typical {
 public:
  Typical() = default;
  /// Any other variable is taken to be a few hundred.
  explicit Typical(BySize<std::int64_t> variables) : values_(std::move(variables)) {}

  /// At least 1.
  std::int64_t operator()(Size size) const {
    return size.is_fixed() ? size.fixed() : std::max<std::int64_t>(value(size), 1);
  }

 private:
  std::int64_t value(Size size) const;

  mutable BySize<std::int64_t> values_;
};

}  // namespace regraft::rocm
