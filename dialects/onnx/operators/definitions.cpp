#include "dialects/onnx/operators/definitions.hpp"

#include "dialects/onnx/file/library/call.hpp"
#include "dialects/onnx/operators/step.hpp"
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/ir/evaluation.hpp>
#include <regraft/ir/inference.hpp>

namespace regraft::onnx::operators {
namespace {

std::string input_name(std::size_t position) { return "input" + std::to_string(position); }

}  // namespace

std::vector<ir::Attribute> attributes_for(ir::Graph& target, const ir::Graph& graph, ir::OperatorId id) {
  std::vector<ir::Attribute> attributes(graph.attributes(id).begin(), graph.attributes(id).end());
  require(graph.regions(id).empty(), Error::Kind::not_implemented, "the operator is not implemented");
  for (ir::Attribute& attribute : attributes) {
    if (auto* tensor = std::get_if<ir::TensorId>(&attribute.value))
      *tensor = target.tensors().intern(graph.tensors()[*tensor]);
  }
  return attributes;
}

Model definition_of(const ir::Graph& graph, ir::OperatorId id,
                    const std::function<ir::Type(ir::Shapes&, std::size_t)>& type_at) {
  const ir::Kind& kind = graph.kind_of(id);
  onnx::Model alone{ir::Graph(graph.dialects()), {}};
  ir::Graph& copy = alone.graph;
  copy.set_version(kind.domain, graph.version(*kind.dialect));

  std::vector<ir::OperandId> operands;
  for (const ir::OperandId input : graph.inputs(id)) {
    const std::size_t at = operands.size();
    operands.push_back(input == ir::OperandId::none ? input
                                                    : copy.add_input(input_name(at), type_at(copy.shapes(), at)));
  }
  std::vector<ir::Attribute> attributes = attributes_for(copy, graph, id);
  const ir::OperatorId call = copy.add({copy.kind(kind.domain, kind.spelling), operands,
                                        copy.attribute_table().intern(attributes), graph[id].output_count});
  const std::vector<ir::OperandId> outputs(copy.outputs(call).begin(), copy.outputs(call).end());
  std::vector<std::string> names;
  for (const ir::OperandId output : outputs) {
    names.push_back("output" + std::to_string(names.size()));
    // A file must declare these, though nothing reads what it says.
    copy.set_type(output, {.element = ElementType::f32});
  }
  copy.set_outputs(names, outputs);

  const std::string defined = onnx::library::define(onnx::serialize_model(alone));
  return onnx::parse_model(defined, graph.dialects(), {.inline_functions = true});
}

std::vector<Tensor> evaluate_by_definition(const ir::Graph& graph, ir::OperatorId id,
                                           std::span<const Tensor* const> inputs) {
  Model defined =
      definition_of(graph, id, [&](ir::Shapes& shapes, std::size_t at) { return ir::type_of(shapes, *inputs[at]); });
  Inputs values;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (inputs[at] != nullptr) values.emplace(input_name(at), *inputs[at]);
  }
  return run(defined.graph, values);
}

}  // namespace regraft::onnx::operators
