// What goes into each GraphProto, in what order and under what names.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ir/name_table.hpp"
#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {

/// In ONNX a value's name is its identity, and an output is just a name. In the graph, names may repeat or be missing.
/// Where two want the same one, the interface comes first, then what was read (outer graphs first), then what was made.
class ExportPlan {
 public:
  struct Output {
    ir::OperandId value;
    ir::NameId name;
    bool is_copy;  ///< The value has another name, or belongs to an outer graph.
  };

  struct Body {
    std::vector<ir::OperandId> constants;
    ir::LargeVector<ir::OperatorId> operators;
    std::vector<Output> outputs;
    std::vector<const QuantizationNote*> quantization;
  };

  /// Makes the names of operators unique in the graph itself.
  /// `hoist_constants` puts them all in the main graph. Throws if two values of the interface share a name.
  ExportPlan(Model& model, bool hoist_constants);

  const Body& operator[](ir::RegionId region) const { return bodies_[ir::index(region)]; }
  /// Empty for what is omitted.
  [[nodiscard]] std::string_view name(ir::OperandId value) const {
    return value == ir::OperandId::none ? "" : graph_.name(value_names_[ir::index(value)]);
  }
  /// The graph that defines the value, or `none` if it is not written.
  [[nodiscard]] ir::RegionId home(ir::OperandId value) const { return homes_[ir::index(value)]; }

 private:
  void place_operators(const Model& model, bool hoist_constants);
  void place_quantization(const Envelope& envelope);
  void place_constant(ir::OperandId value, ir::RegionId region);
  ir::NameId claim_for_interface(ir::NameId wanted, ir::RegionId region, ir::NameTable& names);
  void bind_outputs(ir::RegionId region, ir::NameTable& names);
  void name_interface(ir::RegionId region, ir::NameTable& names);
  void name_values(std::uint32_t first_made);
  void name_nodes();

  ir::Graph& graph_;
  std::vector<Body> bodies_;
  ir::LargeVector<ir::RegionId> homes_;
  ir::LargeVector<ir::NameId> value_names_;
};

}  // namespace regraft::onnx
