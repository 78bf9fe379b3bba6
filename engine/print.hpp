// Values and small graphs as the rule language spells them.
#pragma once

#include <string>

#include <regraft/engine/match.hpp>

namespace regraft::engine {

/// With at most so many of its elements.
std::string show_tensor(const ir::Tensor& tensor, std::int64_t most);

/// A long constant is cut short.
std::string show(const ir::Graph& graph, const Value& value);

/// `name: value` for each attribute that the operator spells out, but for subgraphs.
std::vector<std::string> show_attributes(const ir::Graph& graph, OperatorId id);

/// The expression that computes the graph's outputs from its inputs, fit for a `test` line. Two graphs print alike
/// exactly when they have the same operators, shared in the same way, with defaults left out.
std::string show_outputs(ir::Graph& graph, List<OperandId> outputs);

}  // namespace regraft::engine
