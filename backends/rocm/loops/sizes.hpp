// Sizes that may be known only when the model runs, with the notation of integers.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <regraft/ir/dimensions.hpp>

namespace regraft::rocm {

/// An integer, or an expression over a graph's dimensions. Kernels compute none of it: the host does, and they read the
/// result. `==` and the functions below say what is proved, so there is no `<`, whose negation would be taken for `>=`.
class Size {
 public:
  Size() = default;
  Size(std::int64_t value) : dim_(value) {}  // NOLINT(*-explicit-*): an integer is a size
  Size(ir::Dim dim, ir::Dimensions& dimensions) : dim_(dim), dimensions_(dim.is_static() ? nullptr : &dimensions) {}

  [[nodiscard]] ir::Dim dim() const { return dim_; }
  [[nodiscard]] bool is_fixed() const { return dim_.is_static(); }
  /// Throws if it is not.
  [[nodiscard]] std::int64_t fixed() const;
  [[nodiscard]] ir::Bounds bounds() const;
  /// The greatest integer that is known to divide it.
  [[nodiscard]] std::int64_t multiple() const;

  struct Operation;
  /// The last step in computing one that is not fixed.
  [[nodiscard]] Operation take_apart() const;

  friend bool operator==(Size left, Size right) { return left.dim_ == right.dim_; }
  friend Size operator+(Size left, Size right);
  friend Size operator-(Size left, Size right);
  friend Size operator*(Size left, Size right);
  /// Rounds down.
  friend Size operator/(Size dividend, Size divisor);
  friend std::optional<Size> exact_quotient(Size dividend, Size divisor);
  friend Size minimum(Size left, Size right);
  friend Size maximum(Size left, Size right);
  friend bool at_most(Size left, Size right);

  /// For maps.
  struct Order {
    bool operator()(Size left, Size right) const { return left.dim_.key() < right.dim_.key(); }
  };

 private:
  static ir::Dimensions* table_of(Size left, Size right) {
    return left.is_fixed() ? right.dimensions_ : left.dimensions_;
  }

  ir::Dim dim_;
  ir::Dimensions* dimensions_ = nullptr;
};

struct Size::Operation {
  ir::Dimensions::Form form;
  Size left;
  Size right;
};

Size operator+(Size left, Size right);
Size operator*(Size left, Size right);
std::optional<Size> exact_quotient(Size dividend, Size divisor);
Size minimum(Size left, Size right);
Size maximum(Size left, Size right);
bool at_most(Size left, Size right);
inline bool less(Size left, Size right) { return at_most(left + 1, right); }
inline bool divides(Size divisor, Size dividend) { return exact_quotient(dividend, divisor).has_value(); }
inline Size operator-(Size size) { return size * -1; }
inline Size divide_up(Size size, Size divisor) { return (size + divisor - 1) / divisor; }
inline std::int64_t divide_up(std::int64_t number, std::int64_t divisor) { return (number + divisor - 1) / divisor; }
inline std::int64_t round_up(std::int64_t number, std::int64_t unit) { return divide_up(number, unit) * unit; }
/// A common divisor, and of integers the greatest.
Size common_divisor(Size left, Size right);
/// Whether a size cannot be 0 while a count is not: `past + new` while `batch * new` is not, say.
bool is_positive_with(Size size, Size count);

using Shape = std::vector<Size>;

/// Throws if a fixed count is too large.
Size count_of(std::span<const Size> shape);
/// Throws unless all are fixed.
std::vector<std::int64_t> fixed(std::span<const Size> shape);

}  // namespace regraft::rocm
