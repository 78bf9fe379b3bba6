// Turns groups into the steps of a program, and into the source of their kernels.
#pragma once

#include <unordered_map>

#include "backends/rocm/plan/planner.hpp"
#include "backends/rocm/plan/schedules.hpp"
#include "backends/rocm/plan/stage_writer.hpp"

namespace regraft::rocm {

/// What the writers of one program share.
struct Planning {
  Planning(ir::Graph& lowered, const Architecture& target, const Interface& interface)
      : graph(lowered),
        architecture(target),
        trusts_bounds(interface.is_bounded),
        stages(interface.needs, plan.program, formulas) {}

  ir::Graph& graph;
  const Architecture& architecture;
  bool trusts_bounds;  ///< As `Expressions` takes it.
  Plan plan;
  Typical typical;  ///< Of the regime that is being planned.
  Buffers buffers{graph};
  FormulaTable formulas{plan.program.formulas};
  StageWriter stages;

  /// A new row-major buffer for a value, which does not place it there.
  BufferLayout buffer_for(ir::OperandId value) {
    return {buffers.add(graph.type(value).element, count_of(graph, value))};
  }
};

class StepWriter {
 public:
  explicit StepWriter(Planning& planning) : planning_(planning), graph_(planning.graph), buffers_(planning.buffers) {}

  /// Where an output must go. For one that is appended to its first input, it is where the second goes.
  void direct(ir::OperandId output, BufferLayout placement, bool appends) { outputs_[output] = {placement, appends}; }

  /// Each result is stored in the order that has been placed for it.
  void add_group(const Group& group);

  struct Copy {
    ir::OperandId value;
    BufferLayout to;
  };
  /// Those of one size share a kernel, so none may write what another reads.
  void add_copies(std::vector<Copy> copies);

 private:
  struct Output {
    BufferLayout placement;
    bool appends = false;
  };
  struct Operand;
  using Stores = std::function<std::vector<Store>(Builder&, Expr at)>;

  Task task(const Group& group, Size count, Stores stores, Swap order = {});
  void allocate(ir::OperandId value);
  BufferLayout padded(ElementType type, Size count, Size width);
  void add_kernel(const Group& group);
  void add_launch(const Scheduled& scheduled);
  void require_limits(const Kernel& kernel, const std::string& operators);
  void add_gemm(const Group& group);
  Operand operand(const Group& group, const Product& product, const Product::Operand& element, Size sides,
                  bool usually_along_depth);
  [[nodiscard]] std::string describe(const std::set<ir::OperandId>& values) const;

  Planning& planning_;
  ir::Graph& graph_;
  Buffers& buffers_;
  std::map<ir::OperandId, Output> outputs_;
  std::unordered_map<std::string, std::string> kernels_;  ///< Their names, by their text.
};

}  // namespace regraft::rocm
