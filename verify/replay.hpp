// Runs an instance before and after a rule on a real runtime, whose faults the evaluator cannot show.
#pragma once

#include "verify/instance.hpp"
#include "verify/subject.hpp"
#include <regraft/verify/verify.hpp>

namespace regraft::verify {

struct Replay {
  bool is_compared = false;
  std::optional<Counterexample> counterexample;
};

/// The rule runs under the runtime's target, at a version that runtimes have, and the inputs are ordinary numbers.
Replay replay(const Subject& subject, Instance instance, const Options& options, Random& random);

}  // namespace regraft::verify
