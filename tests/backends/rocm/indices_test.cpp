#include "backends/rocm/loops/indices.hpp"

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <numeric>
#include <random>

#include "backends/rocm/plan/formula_table.hpp"

namespace regraft::rocm {
namespace {

/// The values of some variables, and of the sizes that they are made of.
struct Point {
  std::map<Expr, std::int64_t> variables;
  BySize<std::int64_t> sizes;

  /// As a program would work it out.
  std::int64_t operator()(Size size) const {
    std::vector<Formula> formulas;
    FormulaTable table(formulas);
    for (const auto& [symbol, value] : sizes) table.define(symbol, value);
    const Number number = table.number(size);
    std::vector<std::int64_t> values(formulas.size());
    evaluate(formulas, values);
    return number.in(values);
  }

  std::int64_t operator()(Expr index) const {
    std::vector<std::int64_t> parts;
    for (const Expr operand : index->operands) parts.push_back((*this)(operand));
    std::vector<std::int64_t> numbers;
    for (const Size number : index->numbers) numbers.push_back((*this)(number));
    switch (index->form) {
      case Form::variable: return variables.at(index);
      case Form::literal: return index->text == "true" ? 1 : 0;
      case Form::sum: return std::inner_product(parts.begin(), parts.end(), numbers.begin(), numbers.back());
      // As on a device, where these are unsigned.
      case Form::quotient: return static_cast<std::int64_t>(static_cast<std::uint64_t>(parts[0]) / numbers[0]);
      case Form::remainder: return static_cast<std::int64_t>(static_cast<std::uint64_t>(parts[0]) % numbers[0]);
      default: break;
    }
    const bool is_inside = parts[0] >= 0 && parts[0] < parts[1];
    return is_inside ? (index->text == "inside" ? 1 : parts[0]) : 0;
  }
};

/// An index, and its value at one point as plain arithmetic gives it.
struct Sample {
  Expr index;
  std::int64_t value;
};

TEST_CASE("simplifying keeps an index's value, within its range") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  int faults = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    ir::Dimensions dimensions;
    const Size a(dimensions.symbol("a"), dimensions);
    const Size b(dimensions.symbol("b"), dimensions);
    Point point{.sizes = {{a, 1 + (random() % 5)}, {b, 1 + (random() % 5)}}};
    const Shape numbers =
        trial % 2 == 0 ? Shape{2, 3, 4, 6, 7, 8, 12, 16, 48} : Shape{2, 4, a, a, b, a * 4, a * b, a + b};
    Expressions table;
    std::vector<Sample> samples;
    for (const char* name : {"i", "j", "k"}) {
      const Expr variable = table.variable(name, pick(numbers));
      samples.push_back(
          {variable, point.variables[variable] = static_cast<std::int64_t>(random() % point(variable->extent()))});
    }
    for (int step = 0; step < (trial % 2 == 0 ? 10 : 6); ++step) {
      const auto [x, x_value] = pick(samples);
      const auto [y, y_value] = samples.back();
      const Size size = pick(numbers);
      const std::int64_t n = point(size);
      const std::int64_t rest = ((y_value % n) + n) % n;
      const auto [index, value] =
          samples.emplace_back(pick(std::to_array<Sample>({{(x * size) + y, (x_value * n) + y_value},
                                                           {(y * size) + x, (y_value * n) + x_value},
                                                           {x - y - size, x_value - y_value - n},
                                                           {y / size, (y_value - rest) / n},
                                                           {y % size, rest}})));
      const bool is_inside = value >= 0 && value < n;
      const std::int64_t confined = point(confine(index, size));
      const bool is_right = point(index) == value && point(index->range.low) <= value &&
                            value <= point(index->range.high) && (point(inside(index, size)) == 1) == is_inside &&
                            (is_inside ? confined == value : confined >= 0 && confined < n);
      faults += is_right ? 0 : 1;
    }
  }
  CHECK(faults == 0);
}

TEST_CASE("a reciprocal divides every index exactly") {
  for (const std::uint64_t divisor : {1, 2, 3, 7, 641, 65535, 65537, 1 << 30, (1 << 30) + 1, INT32_MAX}) {
    const std::uint64_t packed = compute(Formula::Kind::reciprocal, static_cast<std::int64_t>(divisor), 0);
    const std::uint64_t last = INT32_MAX / divisor * divisor;
    for (const std::uint64_t index : {std::uint64_t{0}, divisor - 1, divisor, last - 1, last, std::uint64_t{INT32_MAX}})
      CHECK((index * (packed & UINT32_MAX)) >> (31 + (packed >> 32U)) == index / divisor);
  }
}

TEST_CASE("splitting a position and joining it again cancels") {
  Expressions table;
  ir::Dimensions dimensions;
  const Size n(dimensions.symbol("n"), dimensions);
  const Shape shape{n, n + 5, 7, 2};
  const Expr at = table.variable("at", count_of(shape));
  const std::vector<Expr> parts = coordinates(at, shape);
  CHECK(position(table, parts, shape) == at);
  CHECK((parts[2] * 2) + parts[3] == at % 14);
}

TEST_CASE("lanes stay adjacent through a view only if their run is whole and aligned") {
  Expressions table;
  const Expr lane = table.variable("lane", 4, Loop::lanes);
  const Expr at = (table.variable("thread", 60) * 4) + lane;
  CHECK(adjacent_lane((at / 12 * 100) + (at % 12)) == lane);
  CHECK(adjacent_lane(confine(at - 8, 40)) == lane);
  CHECK_FALSE(adjacent_lane((at / 6 * 100) + (at % 6)));
  CHECK_FALSE(adjacent_lane(at + 2));
}

TEST_CASE("an index has 64 bits only where it needs them") {
  Expressions table;
  const Expr at = (table.variable("block", 1 << 24) * 1024) + table.variable("thread", 1024);
  CHECK(at->type == ElementType::i64);
  CHECK((at / 4096)->type == ElementType::i32);
}

}  // namespace
}  // namespace regraft::rocm
