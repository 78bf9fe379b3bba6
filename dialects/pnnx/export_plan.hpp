// Decides which operators have lines of their own, which lines are as they were read, and what everything is called.
#pragma once

#include <vector>

#include <regraft/dialects/pnnx/model.hpp>

namespace regraft::pnnx {

class ExportPlan {
 public:
  /// Renames operators and operands where they would clash. What was read keeps its name before what was made.
  explicit ExportPlan(Model& model);

  /// Those with lines, in order, without the graph's output.
  [[nodiscard]] const std::vector<ir::OperatorId>& operators() const { return operators_; }
  /// Whether a value is written inside the expression that reads it.
  [[nodiscard]] bool is_nested(ir::OperandId value) const;
  /// Empty for an operator that was not read, or had no line.
  [[nodiscard]] std::string_view line(ir::OperatorId id) const;
  /// Whether its line, or for the graph's output those of all outputs, can be written as it was read.
  [[nodiscard]] bool is_intact(ir::OperatorId id) const { return states_[index(id)].is_intact; }

 private:
  struct State {
    std::uint32_t depth = 0;          ///< Of the expression that ends here.
    std::uint32_t writes_before = 0;  ///< The operators before it that may write in place.
    bool is_intact = false;
    bool is_nested = false;
    bool is_named = false;  ///< A line refers to it.
  };

  void place(ir::OperatorId id);
  [[nodiscard]] bool reads_what_it_did(ir::OperatorId id) const;
  void name_operators();
  void name_operands();

  ir::Graph& graph_;
  const Envelope& envelope_;
  std::vector<State> states_;
  std::vector<ir::OperatorId> operators_;
};

}  // namespace regraft::pnnx
