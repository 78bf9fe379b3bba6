// A whole graph with its types and shapes, for people to read.
#pragma once

#include <string>

#include <regraft/ir/graph.hpp>

namespace regraft::tasks {

/// In quotes, unless it is plain.
std::string show_name(std::string_view name);
/// A line for each operator.
std::string show_text(ir::Graph& graph);
/// For Graphviz.
std::string show_dot(ir::Graph& graph);

}  // namespace regraft::tasks
