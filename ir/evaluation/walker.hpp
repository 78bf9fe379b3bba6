// Runs a graph's operators in order, by their dialects' hooks and bodies, and holds their values.
#pragma once

#include <map>
#include <variant>

#include "ir/evaluation/refusal.hpp"
#include <regraft/ir/evaluation.hpp>

namespace regraft::eval {

using Sequence = std::vector<ir::Tensor>;
/// An optional is the value that it holds, or nothing, as is an omitted input.
using Value = std::variant<std::monostate, ir::Tensor, Sequence>;
using Values = std::vector<Value>;

/// Throws if the value is something else.
const ir::Tensor& as_tensor(const Value& value);

/// Whether the operator has an evaluation or a body.
inline bool can_evaluate(const ir::Schema& schema) { return schema.evaluate || schema.body; }

class Walker {
 public:
  /// For the whole graph. See `stand_in`.
  Walker(ir::Graph& graph, Observer observer, Adjust adjust, double stand_in);

  /// The results of an operator on constants, at a cost that does not depend on the rest of the graph. An omitted
  /// output has an empty tensor.
  static std::vector<ir::Tensor> fold(ir::Graph& graph, ir::OperatorId id);

  /// The outputs of a region, whose surroundings have been run.
  Values run(ir::RegionId region, Values inputs);

  // For `Schema::walk`.

  [[nodiscard]] ir::Graph& graph() const { return *graph_; }
  /// Moves a sequence that nothing else reads, so that building one does not take quadratic time.
  Values take_inputs(ir::OperatorId reader);
  /// By `Schema::evaluate`.
  [[nodiscard]] Values evaluate(ir::OperatorId id, const Values& inputs) const;
  void give(ir::OperatorId id, Values results);
  /// A number to use for the elements that `refusal` calls undefined. `eval::run` gives the outputs only if other
  /// numbers lead to the same ones.
  double stand_in(const Refusal& refusal);
  /// Why a stand-in was needed, if one was.
  [[nodiscard]] const std::optional<Refusal>& undefined() const { return undefined_; }

 private:
  Walker(ir::Graph& graph, std::uint32_t first_operand) : graph_(&graph), first_operand_(first_operand) {}

  void execute(ir::OperatorId id);
  Values run_body(ir::OperatorId id);
  void assign(ir::OperandId id, Value value);
  Value& slot(ir::OperandId id) { return values_[index(id) - first_operand_]; }
  Value value_of(ir::OperandId id);
  Values values_of(std::span<const ir::OperandId> ids);

  ir::Graph* graph_;
  std::uint32_t first_operand_ = 0;  ///< Those before it are constants, or are not read.
  Observer observer_;
  Adjust adjust_;
  double stand_in_ = 0;
  std::optional<Refusal> undefined_;
  Values values_;
  std::vector<std::uint32_t> readers_left_;
  std::map<ir::RegionId, std::vector<ir::OperatorId>> orders_;
  int depth_ = 0;
};

}  // namespace regraft::eval
