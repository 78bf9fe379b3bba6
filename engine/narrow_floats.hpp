// Judges the constants that a rule makes by whether their type can still hold them.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::engine {

/// Whether the type is a float that holds this number, which is not 0, with fewer digits than it has.
bool is_subnormal(double number, ir::ElementType type);
/// Whether the error is more than a few roundings of a normal number of that magnitude.
bool is_inaccurate(double error, double magnitude, ir::ElementType type);

/// Whether a folded result has infinities or NaNs that did not come from the operator's inputs.
bool has_overflowed(const ir::Graph& graph, ir::OperatorId id, const ir::Tensor& result);
/// Whether a folded elementwise operator has a whole channel too small for its type.
bool has_underflowed(const ir::Graph& graph, ir::OperatorId id, const ir::Tensor& result);

}  // namespace regraft::engine
