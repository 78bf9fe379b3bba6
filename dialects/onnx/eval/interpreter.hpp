// Runs a graph's operators in order, and holds their values.
#pragma once

#include <map>
#include <variant>

#include "dialects/onnx/eval/refusal.hpp"
#include "dialects/onnx/eval/step.hpp"
#include <regraft/dialects/onnx/evaluation.hpp>

namespace regraft::eval {

using Sequence = std::vector<Tensor>;
/// An optional is the value that it holds, or nothing, as is an omitted input.
using Value = std::variant<std::monostate, Tensor, Sequence>;
using Values = std::vector<Value>;

/// Throws if the value is something else.
const Tensor& as_tensor(const Value& value);

class Interpreter {
 public:
  /// In a graph with a Where, a Cast takes `stand_in` for a float that its integer type cannot hold.
  Interpreter(ir::Graph& graph, const Observer& observer, const Adjust& adjust, double stand_in);

  /// The outputs of a region, whose surroundings have been run.
  Values run(ir::RegionId region, Values inputs);
  /// Why a Cast needed the stand-in, if one did.
  [[nodiscard]] const std::optional<Refusal>& excuse() const { return excuse_; }

 private:
  void execute(ir::OperatorId id);
  Values compute(ir::OperatorId id);
  std::vector<Tensor> cast(ir::OperatorId id, const Tensor& input);
  Values run_body(ir::OperatorId id);
  void assign(ir::OperandId id, Value value);
  [[nodiscard]] Value value_of(ir::OperandId id) const;
  [[nodiscard]] Values values_of(std::span<const ir::OperandId> ids) const;
  /// Moves a sequence that nothing else reads, so that building one does not take quadratic time.
  Values take_inputs(ir::OperatorId reader);

  ir::Graph* graph_;
  const Observer* observer_;
  const Adjust* adjust_;
  double stand_in_;
  std::optional<Refusal> excuse_;
  Values values_;
  std::vector<std::uint32_t> readers_left_;
  std::map<ir::RegionId, std::vector<ir::OperatorId>> orders_;
  int depth_ = 0;
};

/// An operator on subgraphs, sequences or optionals, which `Schema::evaluate` cannot express.
using Control = Values (*)(Interpreter&, const infer::Call&, Values& inputs);
/// Null for any other of ONNX's operators.
Control find_control(std::string_view name);

}  // namespace regraft::eval
