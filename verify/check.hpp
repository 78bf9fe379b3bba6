// Checks one run of the engine on one model, and finds the rewrite that changed its results.
#pragma once

#include "verify/compare.hpp"
#include <regraft/engine/rewrite.hpp>

namespace regraft::verify {

/// Compares `rewritten` with the original, which `read` makes anew on each call, in the evaluator, and returns on how
/// many sets of inputs: `given`, if there are any, and then random and degenerate ones. Throws an `Error` that names
/// the rule and the node if the results differ, and one of the kind `not_implemented` if the model cannot be evaluated.
int check(const std::function<ir::Graph()>& read, ir::Graph& rewritten, const engine::Outcome& outcome,
          const engine::Pipeline& pipeline, const engine::Options& options, const eval::Inputs& given = {});

/// What compares the original with a rewritten model.
struct Judge {
  /// With the result of the whole run.
  std::function<Comparison(const eval::Inputs&)> compare;
  /// With what a new run under these options gives.
  std::function<Comparison(const eval::Inputs&, const engine::Options&)> compare_run;
};

/// The same with any judge. `original` tells which inputs there are.
int check(const ir::Graph& original, const Judge& judge, const engine::Outcome& outcome, const engine::Options& options,
          const eval::Inputs& given);

}  // namespace regraft::verify
