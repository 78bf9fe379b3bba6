#include <regraft/ir/dimensions.hpp>

#include <catch2/catch_test_macros.hpp>
#include <random>

using namespace regraft::ir;

namespace {

struct Symbols : Dimensions {
  Dim n = symbol("n");
  Dim m = symbol("m");

  Dim quotient(Dim dividend, Dim divisor) { return divide(dividend, divisor).value_or(-99); }
  Dim both(Dim left, Dim right) { return broadcast(left, right).value_or(-99); }
};

/// An expression beside its value at one choice of sizes.
struct Sample {
  Dim dim;
  std::int64_t value;
};

Sample combine_at_random(Symbols& s, Sample a, Sample b, std::mt19937& random) {
  const bool can_broadcast = a.value >= 0 && b.value >= 0 && (a.value == b.value || a.value == 1 || b.value == 1);
  switch (random() % 7) {
    case 0: return {s.add(a.dim, b.dim), a.value + b.value};
    case 1: return {s.subtract(a.dim, b.dim), a.value - b.value};
    case 2: return std::abs(a.value * b.value) > 9999 ? a : Sample{s.multiply(a.dim, b.dim), a.value * b.value};
    case 3: return b.value == 0 ? a : Sample{s.quotient(a.dim, b.dim), floor_divide(a.value, b.value)};
    case 4: return {s.minimum(a.dim, b.dim), std::min(a.value, b.value)};
    case 5: return {s.maximum(a.dim, b.dim), std::max(a.value, b.value)};
    default: return can_broadcast ? Sample{s.both(a.dim, b.dim), a.value == 1 ? b.value : a.value} : a;
  }
}

}  // namespace

TEST_CASE("equal polynomials are equal dimensions") {
  Symbols s;
  const Dim squares = s.subtract(s.multiply(s.n, s.n), s.multiply(s.m, s.m));
  CHECK(s.multiply(s.add(s.n, s.m), s.subtract(s.n, s.m)) == squares);
  CHECK(s.divide(squares, s.add(s.m, s.n)) == s.subtract(s.n, s.m));
  CHECK(s.subtract(s.add(s.n, 3), s.n) == 3);
  CHECK(s.quotient(s.add(s.multiply(s.n, 4), 3), 4) == s.n);
  CHECK(s.quotient(s.quotient(s.n, 2), 3) == s.quotient(s.n, 6));
  CHECK(s.multiply(s.quotient(s.n, 2), 2) != s.n);
  CHECK(s.subtract(0, s.quotient(s.subtract(0, s.n), 4)) == s.quotient(s.add(s.n, 3), 4));
  CHECK_FALSE(s.divide(s.n, 0));
  CHECK(s.to_string(s.subtract(s.multiply(s.multiply(s.n, s.m), 2), s.minimum(8, s.n))) == "-min(n, 8) + 2*n*m");
}

TEST_CASE("a broadcast is neither of its sizes, and absorbs both") {
  Symbols s;
  const Dim both = s.both(s.n, s.m);
  CHECK((both != s.n && both != s.m));
  CHECK(s.both(s.m, s.n) == both);
  CHECK(s.both(s.n, both) == both);
  CHECK(s.both(s.n, s.minimum(s.n, 64)) == s.n);
  CHECK(s.both(s.n, 3) == 3);
  CHECK_FALSE(s.broadcast(2, 3));
}

TEST_CASE("a size may be 0 or 1, and an element may be negative") {
  Symbols s;
  CHECK(s.proved_different(s.n, -1));
  CHECK_FALSE(s.proved_different(s.n, 0));
  CHECK_FALSE(s.proved_at_most(s.n, s.multiply(s.n, s.m)));
  CHECK(s.proved_at_most(s.quotient(s.n, 2), s.n));
  CHECK(s.proved_at_most(s.quotient(s.n, 4), s.multiply(4, s.quotient(s.add(s.n, 12), 16))));
  CHECK_FALSE(s.proved_different(s.unknown_element(OperandId{}, 0), -1));
}

TEST_CASE("overflow and growth are bounded") {
  Symbols s;
  CHECK_FALSE(s.add(INT64_MAX, 1).is_static());
  CHECK_FALSE(s.quotient(INT64_MIN, -1).is_static());
  Dim grown = s.n;
  for (int step = 0; step < 10000; ++step) grown = s.multiply(s.add(grown, s.m), s.minimum(grown, s.n));
  CHECK(s.to_string(grown).size() < 10000);
}

TEST_CASE("random expressions keep their values, and what is proved of them is true") {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed,cert-*): a failure must repeat
  int faults = 0;
  for (int round = 0; round < 3000; ++round) {
    Symbols s;
    const auto small = [&] { return static_cast<std::int64_t>(random() % 6); };
    std::vector<Sample> pool{{s.n, small()}, {s.m, small()}, {1, 1}, {2, 2}, {-3, -3}, {4, 4}};
    const auto sizes = [&](std::string_view name) { return pool[name == "n" ? 0 : 1].value; };
    for (int step = 0; step < 25; ++step) {
      const Sample other = pool[random() % pool.size()];
      const Sample made = combine_at_random(s, pool[random() % pool.size()], other, random);
      const bool holds = s.evaluate(made.dim, sizes) == made.value && s.bounds(made.dim).low <= made.value &&
                         made.value <= s.bounds(made.dim).high &&
                         (!s.proved_at_most(made.dim, other.dim) || made.value <= other.value) &&
                         (!s.proved_different(made.dim, other.dim) || made.value != other.value);
      faults += holds ? 0 : 1;
      pool.push_back(made);
    }
  }
  CHECK(faults == 0);
}
