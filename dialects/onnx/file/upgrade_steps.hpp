// What changed in each operator from one version to the next, where its old form is no longer enough.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {

/// An operator on its way to the target version. Types in the graph are still valid.
struct Draft {
  ir::Graph& graph;
  ir::OperatorId original;
  int target;
  std::string_view spelling;
  std::vector<ir::OperandId> inputs;
  std::vector<ir::Attribute> attributes;
  std::uint32_t output_count;
  /// If set, makes the first result from that of the new operator.
  std::function<ir::OperandId(ir::OperandId)> finish;

  /// Adds an operator beside the original, in the form of the target version.
  [[nodiscard]] ir::OperatorId add(std::string_view op_type, std::span<const ir::OperandId> operands,
                                   std::vector<ir::Attribute> given = {}, std::uint32_t results = 1) const;
};

/// Puts the draft in the place of its original, with that one's names and annotations.
void replace(Model& model, Draft& draft);
/// Moves the readers, the name, the type and the annotations of one value to another.
void hand_over(Model& model, ir::OperandId from, ir::OperandId to);
/// Local functions and training graphs would stay at the old version, which ONNX does not allow.
void refuse_carried_graphs(const Envelope& envelope, int version);

struct UpgradeStep {
  int version;  ///< The first with the new form.
  std::string_view spelling;
  /// Throws, with just the reason, if the operator has no equal.
  void (*apply)(Draft&);
};

/// Oldest first.
std::span<const UpgradeStep> upgrade_steps();

}  // namespace regraft::onnx
