// Turns If, Loop and measurements into stages and jumps.
//
// A subgraph computes its outputs into buffers of its own, and copies them to where they are wanted: an If's results, a
// Loop's carried values, or the next place in a stack. Where inference could not say what size such a value has, that
// size is a variable, which is assigned after the copy.
#pragma once

#include "backends/rocm/plan/step_writer.hpp"

namespace regraft::rocm {

class ControlWriter {
 public:
  ControlWriter(Planning& planning, StepWriter& steps)
      : planning_(planning),
        graph_(planning.graph),
        buffers_(planning.buffers),
        stages_(planning.stages),
        steps_(steps) {}

  void add(const Group& mark);

 private:
  /// An If or a Loop that has been entered.
  struct Open {
    SizeSet known;                  ///< Before it.
    std::size_t jump = 0;           ///< Past the branch or the body.
    std::size_t test = 0;           ///< The stage of a loop that decides whether to go round.
    std::size_t first_step = 0;     ///< Of its body.
    std::vector<BufferId> buffers;  ///< Of its results.
  };
  struct Move {
    ir::OperandId from;
    ir::OperandId to;
    BufferId buffer;
  };

  void measure(ir::OperatorId id);
  void enter_branch(ir::OperatorId id);
  void end_branch(ir::OperatorId id, ir::RegionId region, bool is_last);
  void enter_loop(ir::OperatorId id);
  void leave_loop(ir::OperatorId id);
  void leave(ir::OperatorId id);
  /// For each size of a stacked value that the body decides, it adds a variable that is to hold the last iteration's.
  void require_steady_shape(ir::OperatorId loop, ir::OperandId part, BySize<Size>& earlier_sizes);

  /// The value of a scalar, which is read back unless the host knows it. That may end the stage.
  Size value_of(ir::OperandId scalar);
  Size fresh_variable(std::string_view name, ir::OperandId owner, ir::Bounds bounds);
  BufferId buffer_like(ir::OperandId value);
  std::vector<StepWriter::Copy> copies_of(std::span<const Move> moves);
  /// Of the axes of `to` that are variables.
  void assign_sizes(std::span<const Size> from, ir::OperandId to);
  void place(ir::OperandId value, BufferId buffer);

  Planning& planning_;
  ir::Graph& graph_;
  Buffers& buffers_;
  StageWriter& stages_;
  StepWriter& steps_;
  std::vector<Open> open_;
};

}  // namespace regraft::rocm
