// Runs an instance before and after a rule on a real runtime, whose faults the evaluator cannot show.
#pragma once

#include "verify/compare.hpp"
#include "verify/instance.hpp"
#include "verify/subject.hpp"
#include <regraft/verify/verify.hpp>

namespace regraft::verify {

/// A second judge, for some of the instances on which the evaluator finds no fault.
struct Runtime {
  std::string target;         ///< The one that tells rules of it.
  std::vector<int> versions;  ///< Of the dialect, to run instances at.
  /// Several threads call it at once.
  std::function<Comparison(ir::Graph before, ir::Graph after, const eval::Inputs& inputs)> compare;
};

struct Replay {
  bool is_compared = false;
  std::optional<Counterexample> counterexample;
};

/// The rule runs under the runtime's target, at a version that runtimes have, and the inputs are ordinary numbers.
Replay replay(const Subject& subject, Instance instance, const Options& options, Random& random);

}  // namespace regraft::verify
