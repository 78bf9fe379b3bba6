#include "backends/rocm/loops/indices.hpp"

#include <array>
#include <optional>

namespace regraft::rocm {
namespace {

void add(Linear& sum, const Linear& other, Size factor) {
  sum.constant = sum.constant + (other.constant * factor);
  for (const auto& [term, coefficient] : other.terms) {
    Size& total = sum.terms[term];
    total = total + (coefficient * factor);
    if (total == 0) sum.terms.erase(term);
  }
}

Range range_of(Expr term, Size coefficient) {
  const Size first = coefficient * term->range.low;
  const Size last = coefficient * term->range.high;
  if (at_most(0, coefficient)) return {first, last};
  return at_most(coefficient, 0) ? Range{last, first} : Range{minimum(first, last), maximum(first, last)};
}

Range range_of(const Linear& sum) {
  Range range{sum.constant, sum.constant};
  for (const auto& [term, coefficient] : sum.terms) {
    const auto [low, high] = range_of(term, coefficient);
    range = {range.low + low, range.high + high};
  }
  return range;
}

/// Terms are never negative.
Size magnitude(const Linear& sum) {
  const auto absolute = [](Size size) { return maximum(size, -size); };
  Size total = absolute(sum.constant);
  for (const auto& [term, coefficient] : sum.terms) total = total + (absolute(coefficient) * term->range.high);
  return total;
}

/// Replaces one `x % m + x / m * m` by `x`, or one `x % m + x / m % n * m` by `x % (m * n)`.
bool join_digits(Linear& sum) {
  for (const auto [low, weight] : sum.terms) {
    if (low->form != Form::remainder) continue;
    const Expr whole = low->operands[0];
    const Size base = low->numbers[0];
    const Expr rest = whole / base;
    for (const auto [high, high_weight] : sum.terms) {
      if (high_weight != weight * base) continue;
      const bool is_digit = high->form == Form::remainder && high->operands[0] == rest;
      if (high != rest && !is_digit) continue;
      sum.terms.erase(low);
      sum.terms.erase(high);
      add(sum, Linear(is_digit ? whole % (base * high->numbers[0]) : whole), weight);
      return true;
    }
  }
  return false;
}

Expr build(Expressions& table, const Linear& sum) {
  if (sum.terms.empty()) return table.index(sum.constant);
  if (sum.terms.size() == 1 && sum.constant == 0 && sum.terms.begin()->second == 1) return sum.terms.begin()->first;
  Node node{.form = Form::sum, .type = table.index_type({0, magnitude(sum)}), .range = range_of(sum)};
  for (const auto& [term, coefficient] : sum.terms) {
    node.operands.push_back(term);
    node.numbers.push_back(coefficient);
  }
  node.numbers.push_back(sum.constant);
  return table.intern(std::move(node));
}

/// An index as `high * base + low`.
struct Digits {
  Expr high;
  Expr low;
  Size base = 1;
};

/// Takes the multiples of `base` out of an index, leaving a rest whose least value is at least 0, and as far as can be
/// seen below `base`.
Digits separate(Expr index, Size base) {
  const Linear sum(index);
  Linear high;
  Linear low;
  for (const auto& [term, coefficient] : sum.terms) {
    if (const std::optional<Size> multiple = exact_quotient(coefficient, base)) {
      high.terms[term] = *multiple;
    } else {
      low.terms[term] = coefficient;
    }
  }
  const Size least = range_of(low).low + sum.constant;
  const bool is_opaque = !divides(base, least) && !base.is_fixed() && at_most(0, least);
  high.constant = is_opaque ? 0 : least / base;
  low.constant = sum.constant - (high.constant * base);
  return {build(*index->table, high), build(*index->table, low), base};
}

/// A split at a factor of `extent` whose low part never carries, and so has no say in a comparison with `extent`.
std::optional<Digits> split_without_carry(Expr index, Size extent) {
  std::optional<Digits> best;
  for (const auto& [term, coefficient] : Linear(index).terms) {
    const Size base = common_divisor(coefficient, extent);
    const Size least = best ? best->base : 1;
    if (base == least || (base.is_fixed() && least.is_fixed() ? less(base, least) : !divides(least, base))) continue;
    const Digits digits = separate(index, base);
    if (less(digits.low->range.high, base)) best = digits;
  }
  return best;
}

Expr divided(Form form, Expr index, Size divisor, Size high) {
  return index->table->intern({form, index->table->index_type({0, high}), {}, {index}, {divisor}, {0, high}});
}

bool is_always_inside(Expr index, Size extent) {
  return at_most(0, index->range.low) && less(index->range.high, extent);
}

bool is_never_inside(Expr index, Size extent) {
  return at_most(extent, 0) || less(index->range.high, 0) || at_most(extent, index->range.low);
}

}  // namespace

Linear::Linear(Expr index) {
  if (index->form != Form::sum) {
    terms[index] = 1;
    return;
  }
  for (std::size_t at = 0; at < index->operands.size(); ++at) terms[index->operands[at]] = index->numbers[at];
  constant = index->numbers.back();
}

Size Linear::coefficient(Expr term) const {
  const auto found = terms.find(term);
  return found == terms.end() ? 0 : found->second;
}

Size magnitude(Expr index) { return magnitude(Linear(index)); }

Expr operator+(Expr left, Expr right) {
  Linear sum(left);
  add(sum, Linear(right), 1);
  while (join_digits(sum)) {
  }
  return build(*left->table, sum);
}

Expr operator+(Expr index, Size number) { return index + index->table->index(number); }

Expr operator*(Expr index, Size number) {
  Linear product;
  add(product, Linear(index), number);
  return build(*index->table, product);
}

Expr operator/(Expr index, Size divisor) {
  const auto [high, low, base] = separate(index, divisor);
  if (low->is_constant()) return high + (low->numbers[0] / divisor);
  if (less(low->range.high, divisor)) return high;
  if (const auto digits = split_without_carry(low, divisor)) return high + (digits->high / (divisor / digits->base));
  if (low->form == Form::quotient) return high + (low->operands[0] / (low->numbers[0] * divisor));
  if (low->form == Form::remainder && divides(divisor, low->numbers[0])) {
    return high + (low->operands[0] / divisor % (low->numbers[0] / divisor));
  }
  const std::optional<Size> extent = exact_quotient(low->extent(), divisor);
  return high + divided(Form::quotient, low, divisor, extent ? *extent - 1 : low->range.high / divisor);
}

Expr operator%(Expr index, Size divisor) {
  const Expr low = separate(index, divisor).low;
  if (low == index->table->index(0) || less(low->range.high, divisor)) return low;
  if (const auto digits = split_without_carry(low, divisor)) {
    return (digits->high % (divisor / digits->base) * digits->base) + digits->low;
  }
  if (low->form == Form::remainder && divides(divisor, low->numbers[0])) return low->operands[0] % divisor;
  return divided(Form::remainder, low, divisor, divisor - 1);
}

Expr inside(Expr index, Size extent) {
  if (is_never_inside(index, extent)) return index->table->truth(false);
  if (is_always_inside(index, extent)) return index->table->truth(true);
  if (const auto digits = split_without_carry(index, extent)) return inside(digits->high, extent / digits->base);
  return is_index(index, extent);
}

Expr confine(Expr index, Size extent) {
  if (is_always_inside(index, extent) || index == index->table->index(0)) return index;
  if (at_most(extent, 1) || is_never_inside(index, extent)) return index->table->index(0);
  if (const auto digits = split_without_carry(index, extent)) {
    return (confine(digits->high, extent / digits->base) * digits->base) + digits->low;
  }
  return as_index(index, extent);
}

Expr index_call(std::string function, std::vector<Expr> arguments, Size extent) {
  Expressions& table = *arguments.front()->table;
  const Range range{0, extent - 1};
  return table.intern(
      {Form::call, table.index_type(range), std::move(function), std::move(arguments), {extent}, range});
}

Expr is_index(Expr value, Size extent) {
  return call("inside", ElementType::boolean, {value, value->table->index(extent)});
}

Expr as_index(Expr value, Size extent) { return index_call("confine", {value, value->table->index(extent)}, extent); }

std::vector<Expr> coordinates(Expr position, std::span<const Size> extents) {
  std::vector<Expr> result(extents.size());
  Size stride = 1;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    result[axis] = position / stride % extents[axis];
    stride = stride * extents[axis];
  }
  return result;
}

Expr position(Expressions& table, std::span<const Expr> coordinates, std::span<const Size> extents) {
  Expr result = table.index(0);
  for (std::size_t axis = 0; axis < extents.size(); ++axis) result = (result * extents[axis]) + coordinates[axis];
  return result;
}

Expr Swap::operator()(Expr at) const {
  if (!moves_anything()) return at;
  const std::vector<Expr> to = coordinates(at, std::array{first, second, inner});
  return (((((at / (first * second * inner) * second) + to[1]) * first) + to[0]) * inner) + to[2];
}

Expr adjacent_lane(Expr offset) {
  const Expr run = adjacent_run(offset);
  return run && run->is_loop(Loop::lanes) ? run : Expr();
}

Expr adjacent_run(Expr offset) {
  const Linear sum(offset);
  for (const auto& [candidate, weight] : sum.terms) {
    const Expr run = candidate;
    const Expr lane = run->form == Form::quotient ? run->operands[0] : run;
    if (weight != 1 || !lane->is_loop(Loop::lanes) || !run->extent().is_fixed()) continue;
    if (!divides(run->extent(), lane->extent()) || !divides(run->extent(), sum.constant)) continue;
    const auto keeps_alignment = [&](const auto& term) {
      return term.first == run || (divides(run->extent(), term.second) && !term.first->depends_on(lane));
    };
    if (std::ranges::all_of(sum.terms, keeps_alignment)) return run;
  }
  return {};
}

}  // namespace regraft::rocm
