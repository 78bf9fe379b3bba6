// Builds instances from a rule's pattern alone.
#pragma once

#include "verify/proposals.hpp"

namespace regraft::verify {

/// A valid graph of the pattern's form, with a random choice at each alternative. It may fail the guards. Throws if
/// the choices lead nowhere.
Instance generate(Proposer proposer);

}  // namespace regraft::verify
