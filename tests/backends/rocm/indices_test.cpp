#include "backends/rocm/loops/indices.hpp"

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <numeric>
#include <random>

namespace regraft::rocm {
namespace {

using Point = std::map<Expr, std::int64_t>;

std::int64_t evaluate(Expr index, const Point& point) {
  std::vector<std::int64_t> parts;
  for (const Expr operand : index->operands) parts.push_back(evaluate(operand, point));
  switch (index->form) {
    case Form::variable: return point.at(index);
    case Form::literal: return index->text == "true" ? 1 : 0;
    case Form::sum:
      return std::inner_product(parts.begin(), parts.end(), index->numbers.begin(), index->numbers.back());
    // As on a device, where these are unsigned.
    case Form::quotient: return static_cast<std::int64_t>(static_cast<std::uint64_t>(parts[0]) / index->numbers[0]);
    case Form::remainder: return static_cast<std::int64_t>(static_cast<std::uint64_t>(parts[0]) % index->numbers[0]);
    default: break;
  }
  const bool is_inside = parts[0] >= 0 && parts[0] < parts[1];
  return is_inside ? (index->text == "inside" ? 1 : parts[0]) : 0;
}

/// An index, and its value at one point as plain arithmetic gives it.
struct Sample {
  Expr index;
  std::int64_t value;
};

TEST_CASE("simplifying keeps an index's value, within its range") {
  constexpr std::array<std::int64_t, 9> kNumbers{2, 3, 4, 6, 7, 8, 12, 16, 48};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  int faults = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Expressions table;
    Point point;
    std::vector<Sample> samples;
    for (const char* name : {"i", "j", "k"}) {
      const Expr variable = table.variable(name, pick(kNumbers));
      samples.push_back({variable, point[variable] = static_cast<std::int64_t>(random() % variable->extent())});
    }
    for (int step = 0; step < 10; ++step) {
      const auto [x, x_value] = pick(samples);
      const auto [y, y_value] = samples.back();
      const std::int64_t n = pick(kNumbers);
      const std::int64_t rest = ((y_value % n) + n) % n;
      const auto [index, value] =
          samples.emplace_back(pick(std::to_array<Sample>({{(x * n) + y, (x_value * n) + y_value},
                                                           {(y * n) + x, (y_value * n) + x_value},
                                                           {x - y - n, x_value - y_value - n},
                                                           {y / n, (y_value - rest) / n},
                                                           {y % n, rest}})));
      const bool is_inside = value >= 0 && value < n;
      const std::int64_t confined = evaluate(confine(index, n), point);
      const bool is_right = evaluate(index, point) == value && index->range.low <= value &&
                            value <= index->range.high && (evaluate(inside(index, n), point) == 1) == is_inside &&
                            (is_inside ? confined == value : confined >= 0 && confined < n);
      faults += is_right ? 0 : 1;
    }
  }
  CHECK(faults == 0);
}

TEST_CASE("splitting a position and joining it again cancels") {
  Expressions table;
  const std::array<std::int64_t, 4> shape{3, 5, 7, 2};
  const Expr at = table.variable("at", 210);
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
