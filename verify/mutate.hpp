// Small random changes to an instance.
#pragma once

#include "verify/proposals.hpp"

namespace regraft::verify {

/// Changes a type, a shape, a constant, an attribute, an operand, an operator, the outputs or the opset. The result
/// may be invalid, and an `Error` means that too.
void mutate(Instance& instance, Proposer& proposer);

/// The same, by a change that tends to make it smaller.
void simplify(Instance& instance, Proposer& proposer);

}  // namespace regraft::verify
