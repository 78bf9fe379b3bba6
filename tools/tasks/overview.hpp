// A model on one screen.
#pragma once

#include <string>

#include <regraft/ir/graph.hpp>

namespace regraft::tasks {

/// Its opsets, its interface with one line for names that differ only in a number, its operators by kind, and its work.
std::string overview(const ir::Graph& graph);

}  // namespace regraft::tasks
