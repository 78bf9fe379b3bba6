// What a graph's operators need of their sizes, which inference takes for granted and each run must check.
#pragma once

#include <map>

#include "backends/rocm/loops/sizes.hpp"
#include <regraft/backends/rocm/program.hpp>
#include <regraft/ir/graph.hpp>

namespace regraft::rocm {

struct Need {
  Requirement::Relation relation;
  Size left;
  Size right;
  std::string subject;
};
using Needs = std::map<ir::RegionId, std::vector<Need>>;

/// Adds those that are not there yet.
void find_needs(ir::Graph& graph, Needs& needs);

/// An operator that is lowered to ones that broadcast may let an axis of 1 grow, where it would have failed. So the
/// outputs must keep the shapes that they had.
void need_same_outputs(ir::Graph& graph, std::span<const ir::Type> before, Needs& needs);

}  // namespace regraft::rocm
