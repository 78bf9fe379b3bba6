// Small random changes to an instance.
#pragma once

#include "verify/proposals.hpp"

namespace regraft::verify {

/// Changes a type, a shape, a constant, an attribute, an operand, an operator, the outputs or the version, perhaps near
/// one operator. The result may be invalid, and an `Error` means that too.
void mutate(Instance& instance, Proposer& proposer, std::optional<std::size_t> focus = {});

/// Gives one of the operators a new value for an attribute or an optional input, which the instance has somewhere.
/// Operators of the same kind tend to follow. So do sizes, where the value is a count that they must be multiples of.
void vary_argument(Instance& instance, Proposer& proposer, const OperatorName& op, const std::string& argument);

/// Puts the operator in the place of one that it resembles. False if there is none.
bool substitute(Instance& instance, Random& random, const OperatorName& op);

/// As `mutate`, by a change that tends to make it smaller.
void simplify(Instance& instance, Proposer& proposer);

/// Makes the graph declare less of its inputs, so that inference can refute less. What it computes stays the same.
void hide_sizes(Instance& instance, Proposer& proposer);

}  // namespace regraft::verify
