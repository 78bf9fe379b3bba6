#include "backends/rocm/loops/indices.hpp"

#include <array>
#include <cstdlib>
#include <numeric>
#include <optional>

namespace regraft::rocm {
namespace {

std::int64_t floor_divide(std::int64_t number, std::int64_t divisor) {
  return (number / divisor) - (number % divisor < 0 ? 1 : 0);
}

void add(Linear& sum, const Linear& other, std::int64_t factor) {
  sum.constant += other.constant * factor;
  for (const auto& [term, coefficient] : other.terms) {
    sum.terms[term] += coefficient * factor;
    if (sum.terms[term] == 0) sum.terms.erase(term);
  }
}

Range range_of(const Linear& sum) {
  Range range{sum.constant, sum.constant};
  for (const auto& [term, coefficient] : sum.terms) {
    range.low += coefficient * (coefficient > 0 ? term->range.low : term->range.high);
    range.high += coefficient * (coefficient > 0 ? term->range.high : term->range.low);
  }
  return range;
}

/// Replaces one `x % m + x / m * m` by `x`, or one `x % m + x / m % n * m` by `x % (m * n)`.
bool join_digits(Linear& sum) {
  for (const auto [low, weight] : sum.terms) {
    if (low->form != Form::remainder) continue;
    const Expr whole = low->operands[0];
    const std::int64_t base = low->numbers[0];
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
  if (sum.terms.size() == 1 && sum.constant == 0 && sum.terms.begin()->second == 1) return sum.terms.begin()->first;
  Node node{.form = Form::sum, .range = range_of(sum)};
  std::int64_t largest = std::abs(sum.constant);  // Of any partial sum.
  for (const auto& [term, coefficient] : sum.terms) {
    node.operands.push_back(term);
    node.numbers.push_back(coefficient);
    largest += std::abs(coefficient) * std::max(term->range.high, -term->range.low);
  }
  node.numbers.push_back(sum.constant);
  node.type = index_type({0, largest});
  return table.intern(std::move(node));
}

/// An index as `high * base + low`.
struct Digits {
  Expr high;
  Expr low;
  std::int64_t base = 1;
};

/// Takes the multiples of `base` out of an index, leaving a rest whose least value is at least 0 and below `base`.
Digits separate(Expr index, std::int64_t base) {
  const Linear sum(index);
  Linear high;
  Linear low;
  for (const auto& [term, coefficient] : sum.terms) {
    if (coefficient % base == 0) {
      high.terms[term] = coefficient / base;
    } else {
      low.terms[term] = coefficient;
    }
  }
  high.constant = floor_divide(range_of(low).low + sum.constant, base);
  low.constant = sum.constant - (high.constant * base);
  return {build(*index->table, high), build(*index->table, low), base};
}

/// A split at a factor of `extent` whose low part never carries, and so has no say in a comparison with `extent`.
std::optional<Digits> split_without_carry(Expr index, std::int64_t extent) {
  std::optional<Digits> best;
  for (const auto& [term, coefficient] : Linear(index).terms) {
    const std::int64_t base = std::gcd(coefficient, extent);
    if (base <= (best ? best->base : 1)) continue;
    const Digits digits = separate(index, base);
    if (digits.low->range.high < base) best = digits;
  }
  return best;
}

Expr divided(Form form, Expr index, std::int64_t divisor, Range range) {
  return index->table->intern({form, index_type(range), {}, {index}, {divisor}, range});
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

std::int64_t Linear::coefficient(Expr term) const {
  const auto found = terms.find(term);
  return found == terms.end() ? 0 : found->second;
}

Expr operator+(Expr left, Expr right) {
  Linear sum(left);
  add(sum, Linear(right), 1);
  while (join_digits(sum)) {
  }
  return build(*left->table, sum);
}

Expr operator+(Expr index, std::int64_t number) { return index + index->table->index(number); }

Expr operator*(Expr index, std::int64_t number) {
  Linear product;
  add(product, Linear(index), number);
  return build(*index->table, product);
}

Expr operator/(Expr index, std::int64_t divisor) {
  const auto [high, low, base] = separate(index, divisor);
  if (low->range.high < divisor) return high;
  if (const auto digits = split_without_carry(low, divisor)) return high + (digits->high / (divisor / digits->base));
  if (low->form == Form::quotient) return high + (low->operands[0] / (low->numbers[0] * divisor));
  if (low->form == Form::remainder && low->numbers[0] % divisor == 0) {
    return high + (low->operands[0] / divisor % (low->numbers[0] / divisor));
  }
  return high + divided(Form::quotient, low, divisor, {0, low->range.high / divisor});
}

Expr operator%(Expr index, std::int64_t divisor) {
  const Expr low = separate(index, divisor).low;
  if (low->range.high < divisor) return low;
  if (const auto digits = split_without_carry(low, divisor)) {
    return (digits->high % (divisor / digits->base) * digits->base) + digits->low;
  }
  if (low->form == Form::remainder && low->numbers[0] % divisor == 0) return low->operands[0] % divisor;
  return divided(Form::remainder, low, divisor, {0, divisor - 1});
}

Expr inside(Expr index, std::int64_t extent) {
  Expressions& table = *index->table;
  if (extent <= 0 || index->range.high < 0 || index->range.low >= extent) return table.truth(false);
  if (index->range.low >= 0 && index->range.high < extent) return table.truth(true);
  if (const auto digits = split_without_carry(index, extent)) return inside(digits->high, extent / digits->base);
  return call("inside", ElementType::boolean, {index, table.index(extent)});
}

Expr confine(Expr index, std::int64_t extent) {
  if (index->range.low >= 0 && index->range.high < extent) return index;
  if (extent == 1 || index->range.high < 0 || index->range.low >= extent) return index->table->index(0);
  if (const auto digits = split_without_carry(index, extent)) {
    return (confine(digits->high, extent / digits->base) * digits->base) + digits->low;
  }
  return index_call("confine", {index, index->table->index(extent)}, extent);
}

Expr index_call(std::string function, std::vector<Expr> arguments, std::int64_t extent) {
  Expressions& table = *arguments.front()->table;
  const Range range{0, extent - 1};
  return table.intern({Form::call, index_type(range), std::move(function), std::move(arguments), {extent}, range});
}

std::vector<Expr> coordinates(Expr position, std::span<const std::int64_t> extents) {
  std::vector<Expr> result(extents.size());
  std::int64_t stride = 1;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    result[axis] = position / stride % extents[axis];
    stride *= extents[axis];
  }
  return result;
}

Expr position(Expressions& table, std::span<const Expr> coordinates, std::span<const std::int64_t> extents) {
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
  const Linear sum(offset);
  for (const auto& [candidate, weight] : sum.terms) {
    const Expr lane = candidate;
    if (weight != 1 || !lane->is_loop(Loop::lanes) || sum.constant % lane->extent() != 0) continue;
    const auto keeps_alignment = [&](const auto& term) {
      return term.first == lane || (term.second % lane->extent() == 0 && !term.first->depends_on(lane));
    };
    if (std::ranges::all_of(sum.terms, keeps_alignment)) return lane;
  }
  return {};
}

}  // namespace regraft::rocm
