// Passes over a rule's steps, once they are all known.
#pragma once

#include "grammar/plan.hpp"

namespace regraft::grammar {

/// Where the replacement drops an input of a broadcasting operator, requires that it did not widen the result.
void protect_broadcasts(plan::Rule& rule, const plan::Program& program);

/// Moves each step that cannot fail down to its first use, and drops those with none.
void schedule(plan::Rule& rule);

}  // namespace regraft::grammar
