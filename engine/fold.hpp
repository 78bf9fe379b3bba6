// Constant folding, and the limit that keeps it from inflating a model.
#pragma once

#include <optional>
#include <vector>

#include <regraft/ir/graph.hpp>

namespace regraft::engine {

/// Whether the operator is pure, and either its inputs are constant or inference has found its result's elements.
bool may_fold(const ir::Graph& graph, ir::OperatorId id);

/// One tensor for each output, `none` for an omitted one. Nothing if the evaluator refuses, or if the results would
/// take more room than the inputs that they free and `may_grow` is not set.
std::optional<std::vector<ir::TensorId>> fold(ir::Graph& graph, ir::OperatorId id, bool may_grow = false);

}  // namespace regraft::engine
