// Builds an `ir::Graph` from a GraphProto, a node at a time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dialects/onnx/file/functions.hpp"
#include "dialects/onnx/file/node.hpp"
#include "dialects/onnx/file/scope.hpp"
#include "dialects/onnx/file/tensors.hpp"
#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {

class GraphReader {
 public:
  /// The model has its IR version and imports. Calls are inlined if `functions` is not null.
  GraphReader(Model& model, TensorDecoder& tensors, const Functions* functions, bool trusts_shapes)
      : graph_(model.graph),
        envelope_(model.envelope),
        tensors_(tensors),
        trusts_shapes_(trusts_shapes),
        functions_(functions) {}

  void read(std::string_view message);
  /// Whether some call was not inlined.
  [[nodiscard]] bool left_calls() const { return left_calls_; }

 private:
  struct Call;

  /// Where nodes are being read.
  struct Place {
    ir::RegionId region;
    Scope* scope;
    const Call* call;  ///< The function that the nodes are written in, if any.
    int depth;
    bool is_inlined;  ///< They are in a function, or in a graph that was passed to one.
  };

  /// An attribute, and the place whose names it uses.
  struct Argument {
    std::string_view name;
    AttributeView value;
    const Place* place;
  };

  struct Call {
    std::string prefix;  ///< For the names in the body.
    std::vector<Argument> arguments;
  };

  /// The messages of a GraphProto, but for its nodes.
  struct Parts {
    std::vector<std::string_view> inputs;
    std::vector<std::string_view> initializers;
    std::vector<std::string_view> sparse_initializers;
    std::vector<std::string_view> declarations;
    std::size_t node_count = 0;
  };

  /// Lists that one node after another reuses.
  struct Scratch {
    NodeView node;
    std::vector<Argument> arguments;
    std::vector<ir::Attribute> attributes;
    std::vector<ir::OperandId> inputs;
  };

  void read_graph(std::string_view message, const Place& place);
  ir::RegionId read_subgraph(std::string_view message, const Place& names, const Place& owner);
  void read_inputs(const Parts& parts, const Place& place);
  void read_sparse_initializer(std::string_view message, const Place& place);
  void read_outputs(const Place& place);
  void read_declaration(std::string_view message, const Place& place, bool keep);
  void read_nodes(std::string_view body, Tag tag, const Place& place);

  void read_node(Scratch& scratch, const Place& place);
  static void gather_arguments(Scratch& scratch, const Place& place);
  void read_operator(Scratch& scratch, const Place& place);
  bool read_constant(const Scratch& scratch, const Place& place);
  void inline_call(const LocalFunction& function, const Scratch& scratch, const Place& place);
  ir::AttributeValue read_value(const Argument& argument, const Place& owner);
  ir::OperandId add_constant(ir::TensorId tensor, const Place& place);
  ir::KindId kind_of(const NodeView& node);
  ir::NameId add_name(std::string_view name, const Place& place);
  void define_result(std::string_view name, ir::OperandId value, const Place& place);

  ir::Graph& graph_;
  Envelope& envelope_;
  TensorDecoder& tensors_;
  bool trusts_shapes_;
  const Functions* functions_;
  std::vector<ir::AttributesId> checked_;  ///< For each kind, the attributes last found valid.
  std::uint64_t inlined_ = 0;
  bool left_calls_ = false;
};

}  // namespace regraft::onnx
