// Seeded choices, which are the same with every standard library.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <vector>

namespace regraft::verify {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  /// From 0 up to `count`, which is left out unless it is 0.
  std::size_t below(std::size_t count) { return count == 0 ? 0 : bits() % count; }
  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(std::max(high, low) - low + 1));
  }
  bool one_in(std::size_t count) { return below(count) == 0; }
  /// From -1 to 1.
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(bits())) * 0x1p-63; }
  /// Bell-shaped, with a deviation of 1.
  double normal() {
    const double first = uniform();
    const double second = uniform();
    return first + second + uniform();
  }

  template <class Range>
  decltype(auto) pick(Range& choices) {
    return *std::next(std::begin(choices), static_cast<std::ptrdiff_t>(below(std::size(choices))));
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace regraft::verify
