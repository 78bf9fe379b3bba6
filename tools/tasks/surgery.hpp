// Changes to a model's interface, and the parts of a model that users name.
#pragma once

#include <variant>

#include <regraft/dialects/onnx/model.hpp>

namespace regraft::tasks {

/// A number, or the name of a dynamic dimension.
using Size = std::variant<std::int64_t, std::string>;

struct Surgery {
  std::map<std::string, std::vector<Size>> shapes;  ///< Of inputs, old ones or those of `from`.
  std::vector<std::string> from;                    ///< Values that become inputs.
  std::vector<std::string> to;                      ///< Values that become the outputs.
  bool constant_initializers = false;               ///< Inputs with a default become constants.

  [[nodiscard]] bool empty() const { return shapes.empty() && from.empty() && to.empty() && !constant_initializers; }
};

/// Throws on a name that the model lacks, and offers the nearest that it has.
void operate(onnx::Model& model, const Surgery& surgery, bool trust_shapes);

/// The nodes whose name, or that of one of whose results, fits one of the shell patterns. Throws if one fits nothing.
std::vector<ir::OperatorId> nodes_matching(ir::Graph& graph, std::span<const std::string> globs);

}  // namespace regraft::tasks
