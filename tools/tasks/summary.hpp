// What a run of the rules did, in counts.
#pragma once

#include <map>
#include <string>

#include "dialects/onnx/operators/work.hpp"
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

/// By the names that reports give them.
std::map<std::string, double> figures_of(const onnx::Work& work);

/// A table of sizes and work with a column for each model: one, or one before and one after. It is empty for a toy.
std::string work_table(std::span<const onnx::Work> columns);

}  // namespace regraft::tasks
