// The error for an operator that is not evaluated.
#pragma once

#include <regraft/ir/graph.hpp>
#include <regraft/support/error.hpp>

namespace regraft::eval {

class Refusal : public Error {
 public:
  Refusal(const ir::Graph& graph, ir::OperatorId id, Kind kind, std::string_view reason)
      : Error(kind, "cannot evaluate {}: {}", graph.describe(id), reason), operator_kind_(graph[id].kind) {}
  Refusal(const ir::Graph& graph, ir::OperatorId id, const Error& cause)
      : Refusal(graph, id, cause.kind(), cause.what()) {}

  /// In the graph that was run.
  [[nodiscard]] ir::KindId operator_kind() const { return operator_kind_; }

 private:
  ir::KindId operator_kind_;
};

}  // namespace regraft::eval
