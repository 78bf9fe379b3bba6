// Turns dynamic dimensions into fixed ones.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::ir {

/// Sets the named dimensions of the graph's inputs, and infers all types again. Throws on a name that no input has.
void fix_dimensions(Graph& graph, const std::map<std::string, std::int64_t, std::less<>>& sizes);

}  // namespace regraft::ir
