// Decides which values are stored in memory. Each kernel computes all that lies between its results and stored values.
//
// No choice made here can make a result wrong, only slow.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "backends/rocm/plan/problems.hpp"
#include <regraft/ir/graph.hpp>

namespace regraft::rocm {

/// No kernel reads more tensors than about this, so none exceeds the room that devices have for arguments.
inline constexpr std::size_t kMostInputs = 200;

enum class Schedule : std::uint8_t {
  map,        ///< Each thread computes a few elements by itself.
  serial,     ///< Each thread computes one element, with loops of its own.
  rows,       ///< A team of threads reduces each row, and keeps it in registers for what follows.
  tiled,      ///< A matrix product through shared memory, and what follows it.
  attention,  ///< Two of them with a softmax between, and what follows.
  library,    ///< A matrix product by the vendor's BLAS, after kernels for the operands that it cannot read in place.
  control,    ///< No kernel: a place where the host takes over.
};

/// The groups of a subgraph lie between two marks. An If has a third between its branches.
enum class Mark : std::uint8_t { measure, enter, turn, leave };

struct Group {
  Schedule schedule = Schedule::map;
  /// Each has `count` elements. There are none if the method splits the depth, since its parts are stored instead.
  std::vector<ir::OperandId> results;
  Size count;
  Size rows;     ///< Under `rows`.
  Size columns;  ///< Under `rows`.
  /// One under `tiled` and `library`, any thin ones under `rows`, and under `attention` that of the scores, if any.
  std::vector<ir::OperandId> products;
  /// Under `rows`: the left operand of thin products, a row of which each block computes into its shared memory.
  ir::OperandId staged = ir::OperandId::none;
  ir::OperandId attention = ir::OperandId::none;
  Method method;                      ///< Under `tiled` and `attention`.
  std::vector<ir::OperandId> inputs;  ///< What it reads that other groups store.
  std::vector<Problem> problems;      ///< Those that it computes.
  std::vector<Problem> finishes;      ///< Those whose results it is the first to read, if it has no tiles of its own.
  std::size_t reads = 0;              ///< The inputs of all its operators.
  ir::RegionId region = ir::RegionId::root;
  ir::OperatorId control = ir::OperatorId::none;  ///< Under `control`.
  Mark mark = Mark::measure;                      ///< Likewise.

  /// Under `tiled`, `attention` and `library`: what its method computes.
  [[nodiscard]] ir::OperandId subject() const { return schedule == Schedule::attention ? attention : products[0]; }
};

/// The results of thin products that one block computes, which bounds how often their staged row is read.
inline constexpr std::int64_t kStagedColumns = 16;
/// Whether an input of an operation in the group comes from shared memory.
bool reads_staged(const Group& group, const Operation& operation, std::size_t input);

/// In an order in which they can run. Every operator that an output needs must have a definition.
///
/// `appends` are Concats whose first input is in place already. A group stores only their second.
std::vector<Group> form_groups(ir::Graph& graph, MethodChoices& choices, const Typical& typical,
                               const std::set<ir::OperandId>& appends);

}  // namespace regraft::rocm
