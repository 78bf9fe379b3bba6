// One instance before and after one rule.
#pragma once

#include "verify/compare.hpp"
#include "verify/instance.hpp"
#include "verify/subject.hpp"

namespace regraft::verify {

/// Runs the rule alone, with the instance's parameters.
engine::Options options_for(const Subject& subject, const Instance& instance, const engine::Options& host);

struct Trial {
  /// Nothing if the instance is invalid or the rule does not fire. `after` must be a realisation of the instance.
  static std::optional<Trial> of(const Subject& subject, const Instance& instance, Realisation& after,
                                 const engine::Options& host);
  static std::optional<Trial> of(const Subject& subject, const Instance& instance, const engine::Options& host);

  /// On the instance's samples, which may have changed since in nothing but their elements.
  Comparison compare(const Instance& instance);

  Realisation before;
  ir::Graph after;
  Fidelity claim;
  std::int64_t most_elements = kMostElements;  ///< Of any one value of the original.
};

/// One that fails for as long as the rule fires on the instance, of which `graph` is a realisation.
std::string test_line(const Instance& instance, ir::Graph& graph, std::string_view target = "");

/// Gives each input a new sample.
void resample(Instance& instance, Style style, Fidelity claim, Random& random);

}  // namespace regraft::verify
