#include "backends/rocm/loops/sizes.hpp"

#include <algorithm>
#include <numeric>

#include <regraft/backends/rocm/formulas.hpp>
#include <regraft/ir/tensor.hpp>
#include <regraft/support/error.hpp>

namespace regraft::rocm {

using Kind = Formula::Kind;

std::int64_t Size::fixed() const {
  if (!is_fixed()) throw Error("it needs a fixed size in place of {}", dimensions_->to_string(dim_));
  return dim_.value();
}

ir::Bounds Size::bounds() const {
  return is_fixed() ? ir::Bounds{dim_.value(), dim_.value()} : dimensions_->bounds(dim_);
}

std::int64_t Size::multiple() const { return is_fixed() ? std::abs(dim_.value()) : dimensions_->common_factor(dim_); }

Size::Operation Size::take_apart() const {
  const auto [form, left, right] = dimensions_->take_apart(dim_);
  return {form, {left, *dimensions_}, {right, *dimensions_}};
}

Size operator+(Size left, Size right) {
  ir::Dimensions* table = Size::table_of(left, right);
  return table == nullptr ? compute(Kind::add, left.fixed(), right.fixed())
                          : Size(table->add(left.dim_, right.dim_), *table);
}

Size operator-(Size left, Size right) { return left + (right * -1); }

Size operator*(Size left, Size right) {
  ir::Dimensions* table = Size::table_of(left, right);
  return table == nullptr ? compute(Kind::multiply, left.fixed(), right.fixed())
                          : Size(table->multiply(left.dim_, right.dim_), *table);
}

Size operator/(Size dividend, Size divisor) {
  ir::Dimensions* table = Size::table_of(dividend, divisor);
  return table == nullptr ? compute(Kind::divide, dividend.fixed(), divisor.fixed())
                          : Size(table->divide(dividend.dim_, divisor.dim_).value_or(0), *table);
}

std::optional<Size> exact_quotient(Size dividend, Size divisor) {
  if (divisor == 0) return std::nullopt;
  if (dividend == 0) return 0;
  if (divisor.is_fixed())
    return dividend.multiple() % divisor.fixed() == 0 ? std::optional(dividend / divisor) : std::nullopt;
  const std::optional<ir::Dim> quotient = divisor.dimensions_->divide_exactly(dividend.dim_, divisor.dim_);
  return quotient ? std::optional(Size(*quotient, *divisor.dimensions_)) : std::nullopt;
}

Size minimum(Size left, Size right) {
  ir::Dimensions* table = Size::table_of(left, right);
  return table == nullptr ? std::min(left.fixed(), right.fixed()) : Size(table->minimum(left.dim_, right.dim_), *table);
}

Size maximum(Size left, Size right) {
  ir::Dimensions* table = Size::table_of(left, right);
  return table == nullptr ? std::max(left.fixed(), right.fixed()) : Size(table->maximum(left.dim_, right.dim_), *table);
}

bool at_most(Size left, Size right) {
  const ir::Dimensions* table = Size::table_of(left, right);
  return table == nullptr ? left.fixed() <= right.fixed() : table->proved_at_most(left.dim_, right.dim_);
}

Size common_divisor(Size left, Size right) {
  const std::int64_t factor = std::gcd(left.multiple(), right.multiple());
  if (left.is_fixed() || right.is_fixed()) return factor;
  for (const Size side : {left, right}) {
    const Size candidate = side / side.multiple() * factor;
    if (at_most(0, candidate) && divides(candidate, left) && divides(candidate, right)) return candidate;
  }
  return factor;
}

bool is_positive_with(Size size, Size count) {
  using enum ir::Dimensions::Form;
  if (at_most(1, size)) return true;
  if (size.is_fixed() || !at_most(0, size)) return false;
  if (count != 0 && divides(size / size.multiple(), count)) return true;
  const auto [form, left, right] = size.take_apart();
  if (form == multiply || form == minimum) return is_positive_with(left, count) && is_positive_with(right, count);
  return form == add && at_most(0, left) && at_most(0, right) &&
         (is_positive_with(left, count) || is_positive_with(right, count));
}

Size count_of(std::span<const Size> shape) {
  if (std::ranges::all_of(shape, &Size::is_fixed)) return ir::element_count(fixed(shape));
  return std::accumulate(shape.begin(), shape.end(), Size(1), std::multiplies{});
}

std::vector<std::int64_t> fixed(std::span<const Size> shape) {
  std::vector<std::int64_t> extents(shape.size());
  std::ranges::transform(shape, extents.begin(), &Size::fixed);
  return extents;
}

}  // namespace regraft::rocm
