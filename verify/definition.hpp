// Looking through an operator at the body that defines it.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::verify {

/// The body's operators are staged in the graph for as long as this lives.
class StagedBody {
 public:
  StagedBody(ir::Graph& graph, ir::OperatorId id);
  StagedBody(const StagedBody&) = delete;
  StagedBody& operator=(const StagedBody&) = delete;
  StagedBody(StagedBody&&) = delete;
  StagedBody& operator=(StagedBody&&) = delete;
  ~StagedBody();

  /// False if there is no body, or it says nothing of this operator's inputs and attributes.
  [[nodiscard]] bool exists() const { return !results_.empty(); }
  /// What stands for one of the operator's results, or `none`.
  [[nodiscard]] ir::OperandId result_for(ir::OperandId output) const;

 private:
  ir::Graph& graph_;
  ir::OperatorId id_;
  std::uint32_t first_staged_;
  std::vector<ir::OperandId> results_;
};

/// The operator that has neither a body nor an evaluation, if this is one or its body uses one. Otherwise null.
const ir::Schema* find_undefined(ir::Graph& graph, ir::OperatorId id);

/// A hash of what an operator computes for each element, or nothing unless it is elementwise, by its schema or by its
/// body. A body may look at shapes, so two uses compute the same only if their hashes are equal.
std::optional<std::uint64_t> elementwise_hash(ir::Graph& graph, ir::OperatorId id);

std::uint64_t hash_of(const ir::Graph& graph, const ir::AttributeValue& value);

}  // namespace regraft::verify
