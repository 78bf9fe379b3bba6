// Decides which values are stored in memory. Each kernel computes all that lies between its results and stored values.
//
// No choice made here can make a result wrong, only slow.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/graph.hpp"

namespace regraft::rocm {

/// No kernel reads more tensors than about this, so none exceeds the room that devices have for arguments.
inline constexpr std::size_t kMostInputs = 200;

enum class Schedule : std::uint8_t {
  map,      ///< Each thread computes a few elements by itself.
  serial,   ///< Each thread computes one element, with loops of its own.
  rows,     ///< A team of threads reduces each row, and keeps it in registers for what follows.
  tiled,    ///< A matrix product through shared memory, and what follows it.
  library,  ///< A matrix product by the vendor's BLAS, after kernels for the operands that it cannot read in place.
};

struct Group {
  Schedule schedule = Schedule::map;
  std::vector<ir::OperandId> results;  ///< Each has `count` elements.
  std::int64_t count = 0;
  std::int64_t rows = 0;     ///< Under `rows`.
  std::int64_t columns = 0;  ///< Under `rows`.
  ir::OperandId product = ir::OperandId::none;
  std::size_t reads = 0;  ///< The inputs of all its operators.
};

/// In an order in which they can run. Every operator that an output needs must have a definition.
std::vector<Group> form_groups(ir::Graph& graph, bool use_blas);

}  // namespace regraft::rocm
