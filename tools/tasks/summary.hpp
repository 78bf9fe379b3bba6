// What a run of the rules did, in counts.
#pragma once

#include <map>
#include <optional>
#include <string>

#include <regraft/engine/rewrite.hpp>

namespace regraft::tasks {

/// The operators that run, by kind.
using Census = std::map<std::string, std::size_t>;

Census census(const ir::Graph& graph);
std::size_t total(const Census& counts);

/// A table of the kinds whose number changed, the total, and the rules that fired.
std::string summary(const Census& before, const Census& after, const engine::Outcome& outcome);

/// A line for each domain at a version newer than its dialect's, whose operators are therefore left alone.
std::string unknown_versions(const ir::Graph& graph);

/// A line if the model's opset is newer than the one that was asked for.
std::string kept_opset(const ir::Graph& graph, std::optional<int> asked);

}  // namespace regraft::tasks
