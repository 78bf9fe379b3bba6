// The sizes to tune for, when they are variable.
//
// No one tiling suits a product of 1 row and of 4,096. So a program has a plan for each of a few regimes, which share
// their weights, and a run takes the one whose work is nearest to its own. Every plan is right for every size.
#pragma once

#include "backends/rocm/plan/formula_table.hpp"
#include "backends/rocm/plan/interface.hpp"

namespace regraft::rocm {

struct Regime {
  std::map<std::string, std::int64_t, std::less<>> sizes;  ///< By the name of the dimension.
  Typical typical;
  Size room = 1;  ///< Positive for the sizes that it should take, unless an earlier one has. The last takes any.
};

/// From the smallest up, at most so many. For fixed sizes there is one.
std::vector<Regime> choose_regimes(ir::Graph& graph, const Interface& interface, std::size_t most);

}  // namespace regraft::rocm
