// An instance is a flat list of nodes. These put them into the subgraphs of their realisation.
#pragma once

#include "verify/instance.hpp"

namespace regraft::verify {

/// It lies in the main graph until `enclose` moves it.
ir::OperandId add_argument(const Node& node, ir::Graph& graph);

/// Makes a region of the operators so far that only the subgraph needs, and returns the one that reads its results.
/// `none` if something else reads one of its arguments.
ir::OperatorId enclose(const Instance& instance, const Subgraph& subgraph, Realisation& made);

/// Whether an argument has lost its subgraph.
bool has_stray_arguments(const Instance& instance, const Realisation& made);

/// Whether a loop goes round too often on these samples for the instance to be compared.
bool runs_too_long(const Instance& instance, ir::Graph& graph);

}  // namespace regraft::verify
