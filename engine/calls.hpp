// The meaning of an operator with the trait `calls_subgraph`.
#pragma once

#include <regraft/ir/dialect.hpp>

namespace regraft::engine {

/// Gives the schema its inference, and a body that is a copy of the subgraph. So it can be evaluated and inlined.
void define_as_call(ir::Schema& schema);

}  // namespace regraft::engine
