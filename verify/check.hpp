// Checks one run of the engine on one model, and finds the rewrite that changed its results.
#pragma once

#include "engine/rewrite.hpp"

namespace regraft::verify {

/// Compares `rewritten` with the original, which `read` makes anew on each call, on random and degenerate inputs, and
/// returns how many sets of them were compared. Throws an `Error` that names the rule and the node if the results
/// differ, and one that gives the reason if the model cannot be evaluated.
int check(const std::function<ir::Graph()>& read, ir::Graph& rewritten, const engine::Outcome& outcome,
          const engine::Pipeline& pipeline, const engine::Options& options);

}  // namespace regraft::verify
