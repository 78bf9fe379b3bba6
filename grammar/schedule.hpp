// Passes over a rule's steps, once they are all known.
#pragma once

#include "grammar/plan.hpp"

namespace regraft::grammar {

/// Where the replacement drops an input of a broadcasting operator, requires that it did not widen the result.
///
/// In `Neg(Add(x, 0)) => Neg(x)` the zeros may be larger than `x`, and then the result would shrink. The checker puts a
/// `_keeps_shape` step after each elementwise operator, as it does not yet know the replacement. This pass finds the
/// slots that flow into the replacement, here `x`, and narrows each such step to "these inputs alone give the operator
/// its shape". A step goes if all inputs are kept, or none. If the root keeps none, as in `Mul(x, 0) => 0`, the new
/// value must itself be proved to have the old shape.
void protect_broadcasts(plan::Rule& rule, const plan::Program& program);

/// Moves each step that cannot fail down to its first use, and drops those with none. Most attempts fail at an early
/// check, so `Add(a, Neg(b))` should not read `a` before it has seen the Neg.
void schedule(plan::Rule& rule);

}  // namespace regraft::grammar
