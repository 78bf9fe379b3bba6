// The operators at which the host takes over: If, Loop, and the reading of sizes that come from data.
#pragma once

#include <vector>

#include <regraft/ir/graph.hpp>

namespace regraft::rocm {

enum class Control : std::uint8_t {
  none,
  branch,
  loop,
  /// Gives back its input, whose elements are then symbols that shapes can be made of.
  measure,
};

Control control_of(const ir::Graph& graph, ir::OperatorId id);
/// An If's `then` and `else`, or a Loop's body.
std::vector<ir::RegionId> regions_of(const ir::Graph& graph, ir::OperatorId id);

/// Measures each small integer tensor that comes from data and decides a shape. Returns whether there was any.
bool measure_sizes(ir::Graph& graph);

}  // namespace regraft::rocm
