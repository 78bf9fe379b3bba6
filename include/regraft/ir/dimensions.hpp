// Symbolic dimensions: polynomials over sizes and over what polynomials cannot say, such as a minimum.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/ids.hpp>
#include <regraft/ir/polynomial.hpp>
#include <regraft/ir/storage.hpp>

namespace regraft::ir {

/// An integer, or an expression over the symbols of one graph.
class Dim {
 public:
  constexpr Dim() = default;
  constexpr Dim(std::int64_t value) : value_(value) {}  // NOLINT(*-explicit-*): an integer is a dimension

  [[nodiscard]] constexpr bool is_static() const { return expression_ == 0; }
  /// Meaningful when `is_static()`.
  [[nodiscard]] constexpr std::int64_t value() const { return value_; }

  /// An order for maps, which says nothing of sizes.
  [[nodiscard]] constexpr std::pair<std::uint64_t, std::int64_t> key() const { return {expression_, value_}; }

  /// Proved equal.
  friend bool operator==(Dim, Dim) = default;

 private:
  friend class Dimensions;

  std::int64_t value_ = 0;        ///< The constant term.
  std::uint64_t expression_ = 0;  ///< The other terms, interned.
};

/// Inclusive. `INT64_MIN` and `INT64_MAX` stand for no bound.
struct Bounds {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;
};

/// Arithmetic is exact, and equal polynomials are equal `Dim`s. A result that would overflow or grow too large is kept
/// as an unexpanded sum or product, of which less can be proved.
///
///     const Dim n = dimensions.symbol("n");
///     dimensions.divide(dimensions.add(dimensions.multiply(n, 4), 3), 4) == n
class Dimensions {
 public:
  Dimensions();

  /// The dimension that a graph's interface calls `name`. It may be any size, 0 and 1 included. Axes that share the
  /// name, but are not known to share a size, have different variants.
  Dim symbol(std::string_view name, std::uint32_t variant = 0);
  /// One that is known to lie within bounds. It equals no symbol with other bounds.
  Dim symbol(std::string_view name, Bounds range, std::uint32_t variant = 0);
  /// The size of one axis of one value. It is the same symbol on every call, so inference reaches a fixed point.
  Dim unknown(OperandId value, std::size_t axis);
  /// One element of an integer tensor, of which nothing is known. Unlike a size, it may be negative.
  Dim unknown_element(OperandId value, std::size_t position);
  [[nodiscard]] bool is_unknown_element(Dim dim) const;
  /// The name given to `symbol`, or nothing for any other dimension.
  [[nodiscard]] std::string_view symbol_name(Dim dim) const;

  Dim add(Dim left, Dim right);
  Dim subtract(Dim left, Dim right);
  Dim multiply(Dim left, Dim right);
  Dim product(std::span<const Dim> dims);
  /// Rounds down. Nothing if the divisor is the integer 0; if it is 0 only at run time, the result means nothing.
  std::optional<Dim> divide(Dim dividend, Dim divisor);
  /// Rounds toward zero. The divisor is not negative.
  std::optional<Dim> divide_toward_zero(Dim dividend, Dim divisor);
  /// Nothing unless the divisor is proved to leave no remainder.
  std::optional<Dim> divide_exactly(Dim dividend, Dim divisor);
  /// Whether the dividend is proved to be a multiple of the divisor, as a broadcast is of each size in it.
  [[nodiscard]] bool is_multiple(Dim dividend, Dim divisor) const;
  Dim minimum(Dim left, Dim right);
  Dim maximum(Dim left, Dim right);
  /// Of two sizes that are equal unless one is 1. Nothing if they are proved not to be.
  std::optional<Dim> broadcast(Dim left, Dim right);

  /// Notes that an operator needs these sizes to be equal. If two variants of one name are all their difference, it
  /// returns the one with the lower variant, to stand for both. That happens only within `find_ties`.
  std::optional<Dim> compare(Dim left, Dim right) {
    return notes_ties_ && left != right ? note_ties(left, right) : std::nullopt;
  }
  /// Two variants of one name that must be equal, for two sizes that were compared to be so.
  struct Tie {
    std::string_view name;
    std::uint32_t first;
    std::uint32_t second;
  };
  /// Returns those that come up while `work` runs.
  std::vector<Tie> find_ties(const std::function<void()>& work);
  /// How many sizes `find_ties` has shown to be either 1 or equal to another, which is then their broadcast.
  [[nodiscard]] std::size_t absorbed_count() const { return absorbed_.size(); }
  /// Whether they would be equal if each name stood for one size.
  bool named_alike(Dim left, Dim right) { return left == right || by_names(left) == by_names(right); }

  /// What a valid operator needs of two sizes, and inference took for granted.
  struct Assumption {
    Dim left;
    Dim right;
    bool broadcasts = false;  ///< Either may be 1. Otherwise they are equal.
  };
  void assume(const Assumption& assumption) {
    if (assumptions_ && assumption.left != assumption.right) assumptions_->push_back(assumption);
  }
  /// Returns those that come up while `work` runs.
  std::vector<Assumption> find_assumptions(const std::function<void()>& work);

  enum class Form : std::uint8_t {
    // clang-format off
    symbol, unknown, element, add, subtract, multiply, divide, minimum, maximum, broadcast,
    // clang-format on
  };
  struct Operation {
    Form form;
    Dim left;  ///< Of an unknown or an element, the id of its value.
    Dim right;
  };
  /// The last step in computing a dimension that is not static.
  Operation take_apart(Dim dim);
  /// The greatest integer that divides every coefficient.
  [[nodiscard]] std::int64_t common_factor(Dim dim) const;
  /// A size as a polynomial with nothing negative in it, so that products of such are plainly not negative either:
  /// `n + 2` as it is, and `n - 2` as `max(n - 2, 0)`.
  Dim without_differences(Dim size);

  [[nodiscard]] Bounds bounds(Dim dim) const;
  [[nodiscard]] bool proved_at_most(Dim left, Dim right) const { return proved_apart(left, right, 0); }
  [[nodiscard]] bool proved_less(Dim left, Dim right) const { return proved_apart(left, right, 1); }
  [[nodiscard]] bool proved_different(Dim left, Dim right) const;
  /// Whether its coefficients fit in 32 bits, and it has no sum or product that was left unexpanded.
  [[nodiscard]] bool is_modest(Dim dim) const;
  /// Whether every unknown in `dim` belongs to a value that `test` accepts. False for an expression of great size.
  [[nodiscard]] bool all_unknowns(Dim dim, const std::function<bool(OperandId)>& test) const;

  using Sizes = std::function<std::optional<std::int64_t>(std::string_view symbol)>;
  /// The value at the given sizes. Nothing if it depends on more than those.
  [[nodiscard]] std::optional<std::int64_t> evaluate(Dim dim, const Sizes& sizes) const;
  /// Such as `2*batch + min(seq, 64)`, with `_` for an unknown.
  [[nodiscard]] std::string to_string(Dim dim) const;

 private:
  /// A variable of the polynomials. An unknown holds its value's id in `left`, and its position in `right`. A
  /// symbol holds its variant in `left`.
  struct Atom {
    Form form = Form::symbol;
    Dim left;
    Dim right;
    std::string_view name;
    Bounds bounds{.low = 0};
    std::uint32_t weight = 1;  ///< The number of atoms when written out. Nothing recurses into a heavy one.
    Dim self;
  };

  struct Factors;

  static constexpr std::uint32_t kHeavy = 200;

  Dim intern(Atom atom);
  Dim intern(std::span<const Term> terms);
  Dim combine(Form form, Dim left, Dim right, Bounds range = {});
  Dim combine_unordered(Form form, Dim left, Dim right, Bounds range);
  Dim divide_by_positive(Dim dividend, std::int64_t divisor);
  std::optional<Dim> note_ties(Dim left, Dim right);
  bool note_tie(Dim first, Dim second);
  void note_no_growth(Dim dividend, Dim divisor);
  Dim by_names(Dim dim);
  Dim by_names(const Atom& atom);
  static bool precedes(Dim left, Dim right);

  [[nodiscard]] std::span<const Term> variable_terms(Dim dim) const { return expressions_[dim.expression_]; }
  [[nodiscard]] Polynomial expand(Dim dim) const;
  /// Null unless `dim` is one atom of that form.
  [[nodiscard]] const Atom* as(Form form, Dim dim) const;
  [[nodiscard]] std::uint32_t weight(Dim dim) const;
  [[nodiscard]] std::vector<Dim> broadcast_members(Dim dim) const;
  [[nodiscard]] std::optional<Factors> factorise(Dim dim) const;
  [[nodiscard]] std::optional<Factors> whole_quotient(Dim dividend, Dim divisor) const;
  [[nodiscard]] bool is_absorbed(Dim other, Dim size) const;
  [[nodiscard]] bool absorbs(Dim size, Dim other) const;
  [[nodiscard]] Bounds bounds(std::span<const Term> terms) const;
  [[nodiscard]] bool proved_apart(Dim left, Dim right, std::int64_t gap) const;
  [[nodiscard]] bool proved_non_negative(const Polynomial& terms, int depth) const;
  [[nodiscard]] std::optional<std::int64_t> evaluate(const Atom& atom, const Sizes& sizes) const;
  [[nodiscard]] std::string spell(const Atom& atom) const;

  Arena arena_;
  std::vector<Atom> atoms_;
  InternTable atom_table_;
  std::vector<std::span<const Term>> expressions_;
  InternTable expression_table_;
  bool notes_ties_ = false;
  std::vector<Tie> ties_;
  /// The keys of a size, and of one that is either 1 or the same.
  std::set<std::array<std::pair<std::uint64_t, std::int64_t>, 2>> absorbed_;
  std::optional<std::vector<Assumption>> assumptions_;
};

/// Rounds down. The divisor is not 0, and the quotient fits.
constexpr std::int64_t floor_divide(std::int64_t dividend, std::int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0) ? 1 : 0);
}

}  // namespace regraft::ir
