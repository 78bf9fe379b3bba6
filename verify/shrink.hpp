// Makes a counterexample small enough to see through.
#pragma once

#include "verify/proposals.hpp"
#include "verify/trial.hpp"

namespace regraft::verify {

/// Whether an instance is of a sort that the rule is tried on.
using Admission = std::function<bool(const Instance&, const Realisation&)>;

/// `failing` must break the rule's claim on its samples, and so does the result.
Instance shrink(Instance failing, Proposer& proposer, const engine::Options& host, const Admission& admits);

}  // namespace regraft::verify
