// Encodes an `ir::Graph` as a GraphProto.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "dialects/onnx/file/export_plan.hpp"
#include "dialects/onnx/file/external_data.hpp"
#include "dialects/onnx/file/wire.hpp"
#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {

class GraphWriter {
 public:
  GraphWriter(Model& model, std::int64_t ir_version);

  /// The result refers to the graph's tensors. Large ones go to `external`, if there is one.
  Encoder write(ExternalWriter* external);
  /// How many Identity nodes the last `write` added.
  [[nodiscard]] std::size_t identities() const { return identities_; }
  /// The FunctionProtos, but for their imports, that the last `write` made of subgraphs.
  [[nodiscard]] const std::vector<Encoder>& functions() const { return functions_; }

 private:
  Encoder write_graph(ir::RegionId region);
  void write_node(ir::OperatorId id, Encoder& node);
  void write_call(ir::OperatorId id, Encoder& node);
  void write_attribute(const ir::Attribute& attribute, std::string_view original, Encoder& node);
  void write_constant(ir::OperandId value, std::string_view name, Encoder& graph);
  void write_copy(const ExportPlan::Output& output, Encoder& graph);
  Encoder identity(const ExportPlan::Output& output);
  void write_inputs(ir::RegionId region, Encoder& graph);
  void write_outputs(ir::RegionId region, Encoder& graph);
  /// Of the values that are not `declared` yet, which they join.
  void write_inferred_types(ir::RegionId region, std::unordered_set<std::string_view>& declared, Encoder& graph);
  void write_quantization(const QuantizationNote& note, Encoder& graph);
  void write_sparse(ir::OperandId value, Encoder& graph);
  void find_true_declarations();
  void find_custom_results();
  [[nodiscard]] bool was_retyped(ir::OperandId input);
  [[nodiscard]] bool is_restated(ir::OperandId value) const;

  ir::Graph& graph_;
  const Envelope& envelope_;
  bool lists_initializers_;
  ExportPlan plan_;
  std::unordered_map<ir::RegionId, std::vector<ir::OperandId>> declared_;
  ExternalWriter* external_ = nullptr;
  std::vector<Encoder> functions_;
  std::size_t identities_ = 0;
};

}  // namespace regraft::onnx
