// How a line's inputs, parameters and weights correspond to those of a declared operator, in both directions.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "dialects/pnnx/line.hpp"
#include <regraft/ir/graph.hpp>

namespace regraft::pnnx {

struct Weight {
  std::string_view key;
  ir::TensorId tensor = ir::TensorId::none;
  /// The shape and type in the file, if a graph cannot hold those. The tensor then has just the bytes.
  std::string_view foreign_type;
};

/// Whether the input is one of a module's weights, which the file keeps with the operator.
bool is_weight(const ir::Kind& kind, std::size_t position);

class OperatorReader {
 public:
  explicit OperatorReader(ir::Graph& graph) : graph_(graph) {}

  /// A line that does not fit its declaration becomes an unknown operator with the declared effects. One that has no
  /// declaration may write in place.
  ir::OperatorId add(const Line& line, std::span<const ir::OperandId> inputs, std::span<const Weight> weights);
  /// For a weight or a number. All that are equal share one constant.
  ir::OperandId shared_constant(ir::TensorId tensor);

 private:
  struct Draft;

  ir::OperatorId add_declared(ir::KindId kind, const Line& line, Draft draft, std::span<const Weight> weights);
  bool place_weights(const ir::Kind& kind, const Line& line, std::span<const Weight> weights, Draft& draft);
  ir::OperatorSpec spec(ir::KindId kind, const Line& line, Draft& draft);

  ir::Graph& graph_;
  std::unordered_map<ir::TensorId, ir::OperandId> constants_;
};

// The parts of the line of any operator that is not arithmetic. Each throws if a file cannot hold it.

std::string type_of(const ir::Kind& kind);
/// Sorted by key, as pnnx writes them. Defaults are spelled out.
std::vector<std::pair<std::string, std::string>> parameters_of(const ir::Graph& graph, ir::OperatorId id);
std::vector<Weight> weights_of(const ir::Graph& graph, ir::OperatorId id);
/// For the `$` item. Empty if it has none.
std::string_view input_name(const ir::Graph& graph, ir::OperatorId id, std::size_t position);

}  // namespace regraft::pnnx
