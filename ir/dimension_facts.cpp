// What can be proved of a dimension, and its value and text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <utility>

#include <regraft/ir/dimensions.hpp>

namespace regraft::ir {
namespace {

/// How many minima, maxima and quotients one proof may look into.
constexpr int kProofDepth = 3;

bool is_unbounded(std::int64_t bound) { return bound == INT64_MIN || bound == INT64_MAX; }

/// `unbounded` is the side that loses nothing but precision.
std::int64_t add_bounds(std::int64_t left, std::int64_t right, std::int64_t unbounded) {
  std::int64_t total = 0;
  return is_unbounded(left) || is_unbounded(right) || __builtin_add_overflow(left, right, &total) ? unbounded : total;
}

std::int64_t multiply_bounds(std::int64_t left, std::int64_t right) {
  if (left == 0 || right == 0) return 0;
  std::int64_t total = 0;
  if (!is_unbounded(left) && !is_unbounded(right) && !__builtin_mul_overflow(left, right, &total)) return total;
  return (left < 0) == (right < 0) ? INT64_MAX : INT64_MIN;
}

Bounds operator*(Bounds left, Bounds right) {
  const auto [low, high] = std::minmax({multiply_bounds(left.low, right.low), multiply_bounds(left.low, right.high),
                                        multiply_bounds(left.high, right.low), multiply_bounds(left.high, right.high)});
  return {low, high};
}

}  // namespace

Bounds Dimensions::bounds(std::span<const Term> terms) const {
  Bounds total{0, 0};
  for (const Term& term : terms) {
    Bounds range{term.coefficient, term.coefficient};
    for (const std::uint32_t factor : term.factors) {
      if (factor != 0) range = range * atoms_[factor].bounds;
    }
    total = {add_bounds(total.low, range.low, INT64_MIN), add_bounds(total.high, range.high, INT64_MAX)};
  }
  return total;
}

Bounds Dimensions::bounds(Dim dim) const {
  if (dim.is_static()) return {dim.value_, dim.value_};
  const Bounds range = bounds(variable_terms(dim));
  return {add_bounds(range.low, dim.value_, INT64_MIN), add_bounds(range.high, dim.value_, INT64_MAX)};
}

/// Where bounds are not enough, replaces one atom by what it is made of.
bool Dimensions::proved_non_negative(const Polynomial& terms, int depth) const {
  if (bounds(terms).low >= 0) return true;
  if (depth == 0) return false;
  const auto next = std::ranges::find_if(terms, [&](const Term& term) {
    const Atom& atom = atoms_[term.factors[0]];
    return term.is_linear() && (atom.form == Form::minimum || atom.form == Form::maximum ||
                                (atom.form == Form::divide && atom.right.is_static() && atom.right.value_ > 0));
  });
  if (next == terms.end()) return false;
  const Atom& atom = atoms_[next->factors[0]];
  Polynomial others = terms;
  others.erase(others.begin() + (next - terms.begin()));
  const auto holds_with = [&](const std::optional<Polynomial>& rest, const std::optional<Polynomial>& part) {
    const std::optional<Polynomial> total = rest && part ? sum(*rest, *part, next->coefficient) : std::nullopt;
    return total && proved_non_negative(*total, depth - 1);
  };
  if (atom.form == Form::divide) {
    // x - k + 1 <= k (x / k) <= x, and an integer p is not negative if k p + k - 1 is not.
    const Polynomial slack = expand(atom.right.value_ - 1);
    return holds_with(sum(slack, others, atom.right.value_),
                      sum(expand(atom.left), slack, next->coefficient > 0 ? -1 : 0));
  }
  const bool needs_both = (atom.form == Form::minimum) == (next->coefficient > 0);
  const bool first = holds_with(others, expand(atom.left));
  return first == needs_both ? holds_with(others, expand(atom.right)) : first;
}

/// Whether `left + gap <= right`.
bool Dimensions::proved_apart(Dim left, Dim right, std::int64_t gap) const {
  if (left.expression_ == right.expression_) return gap == 0 ? left.value_ <= right.value_ : left.value_ < right.value_;
  const std::int64_t high = bounds(left).high;
  if (high != INT64_MAX && high != INT64_MIN && high + gap <= bounds(right).low) return true;
  std::optional<Polynomial> difference = sum(expand(right), expand(left), -1);
  if (difference && gap != 0) difference = sum(*difference, expand(gap), -1);
  return difference && proved_non_negative(*difference, kProofDepth);
}

bool Dimensions::proved_different(Dim left, Dim right) const {
  if (left.expression_ == right.expression_) return left.value_ != right.value_;
  // 2 n is not 1, whatever n is.
  std::uint64_t stride = 0;
  const auto magnitude = [](std::int64_t value) { return value < 0 ? -static_cast<std::uint64_t>(value) : value; };
  for (const Dim side : {left, right}) {
    for (const Term& term : variable_terms(side)) stride = std::gcd(stride, magnitude(term.coefficient));
  }
  std::int64_t offset = 0;
  if (stride > 1 && !__builtin_sub_overflow(left.value_, right.value_, &offset) && magnitude(offset) % stride != 0) {
    return true;
  }
  return proved_less(left, right) || proved_less(right, left);
}

bool Dimensions::is_modest(Dim dim) const {
  const auto is_unexpanded = [&](std::uint32_t factor) {
    return atoms_[factor].form >= Form::add && atoms_[factor].form <= Form::multiply;
  };
  return std::ranges::all_of(expand(dim), [&](const Term& term) {
    return std::in_range<std::int32_t>(term.coefficient) && std::ranges::none_of(term.factors, is_unexpanded);
  });
}

bool Dimensions::all_unknowns(Dim dim, const std::function<bool(OperandId)>& test) const {
  const auto passes = [&](std::uint32_t factor) {
    const Atom& atom = atoms_[factor];
    if (atom.form == Form::unknown || atom.form == Form::element) return test(static_cast<OperandId>(atom.left.value_));
    return atom.weight < kHeavy && all_unknowns(atom.left, test) && all_unknowns(atom.right, test);
  };
  return std::ranges::all_of(variable_terms(dim),
                             [&](const Term& term) { return std::ranges::all_of(term.factors, passes); });
}

std::optional<std::int64_t> Dimensions::evaluate(const Atom& atom, const Sizes& sizes) const {
  if (atom.form == Form::symbol) return sizes(atom.name);
  if (atom.weight == kHeavy) return std::nullopt;
  const std::optional<std::int64_t> left = evaluate(atom.left, sizes);
  const std::optional<std::int64_t> right = evaluate(atom.right, sizes);
  if (!left || !right) return std::nullopt;
  std::int64_t value = 0;
  switch (atom.form) {
    case Form::add: return __builtin_add_overflow(*left, *right, &value) ? std::nullopt : std::optional(value);
    case Form::subtract: return __builtin_sub_overflow(*left, *right, &value) ? std::nullopt : std::optional(value);
    case Form::multiply: return __builtin_mul_overflow(*left, *right, &value) ? std::nullopt : std::optional(value);
    case Form::divide:
      return *right == 0 || *left == INT64_MIN ? std::nullopt : std::optional(floor_divide(*left, *right));
    case Form::minimum: return std::min(*left, *right);
    case Form::maximum: return std::max(*left, *right);
    case Form::broadcast: return *left == 1 ? right : left;
    default: return std::nullopt;
  }
}

std::optional<std::int64_t> Dimensions::evaluate(Dim dim, const Sizes& sizes) const {
  std::int64_t total = dim.value_;
  for (const Term& term : variable_terms(dim)) {
    std::int64_t value = term.coefficient;
    for (const std::uint32_t factor : term.factors) {
      const std::optional<std::int64_t> size = factor == 0 ? 1 : evaluate(atoms_[factor], sizes);
      if (!size || __builtin_mul_overflow(value, *size, &value)) return std::nullopt;
    }
    if (__builtin_add_overflow(total, value, &total)) return std::nullopt;
  }
  return total;
}

std::string Dimensions::spell(const Atom& atom) const {
  constexpr auto kFunctions =
      std::to_array<std::string_view>({"", "", "", "add", "subtract", "multiply", "divide", "min", "max", "broadcast"});
  if (atom.form == Form::symbol) return std::string(atom.name);
  const std::string_view function = kFunctions[index(atom.form)];
  if (function.empty() || atom.weight == kHeavy) return "_";
  return fmt::format("{}({}, {})", function, to_string(atom.left), to_string(atom.right));
}

std::string Dimensions::to_string(Dim dim) const {
  if (dim.is_static()) return std::to_string(dim.value_);
  std::string text;
  for (const Term& term : expand(dim)) {
    std::vector<std::string> parts;
    for (const std::uint32_t factor : term.factors) {
      if (factor != 0) parts.insert(parts.begin(), spell(atoms_[factor]));
    }
    const bool is_negative = term.coefficient < 0;
    const std::string digits = std::to_string(term.coefficient).substr(is_negative ? 1 : 0);
    if (parts.empty() || digits != "1") parts.insert(parts.begin(), digits);
    if (!text.empty()) text += is_negative ? " - " : " + ";
    text += fmt::format("{}{}", text.empty() && is_negative ? "-" : "", fmt::join(parts, "*"));
  }
  return text;
}

}  // namespace regraft::ir
