#include "dialects/onnx/operators/definitions.hpp"

#include "dialects/onnx/file/library/call.hpp"
#include "dialects/onnx/operators/step.hpp"
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/ir/evaluation.hpp>
#include <regraft/ir/inference.hpp>

namespace regraft::onnx::operators {

std::vector<Tensor> evaluate_by_definition(const ir::Graph& graph, ir::OperatorId id,
                                           std::span<const Tensor* const> inputs) {
  const ir::Kind& kind = graph.kind_of(id);
  onnx::Model alone{ir::Graph(graph.dialects()), {}};
  ir::Graph& copy = alone.graph;
  copy.set_version(kind.domain, graph.version(*kind.dialect));

  Inputs values;
  std::vector<ir::OperandId> operands;
  for (const Tensor* input : inputs) {
    const std::string name = "input" + std::to_string(operands.size());
    operands.push_back(input == nullptr ? ir::OperandId::none
                                        : copy.add_input(name, ir::type_of(copy.shapes(), *input)));
    if (input != nullptr) values.emplace(name, *input);
  }
  std::vector<ir::Attribute> attributes(graph.attributes(id).begin(), graph.attributes(id).end());
  require(graph.regions(id).empty(), Error::Kind::not_implemented, "the operator is not implemented");
  for (ir::Attribute& attribute : attributes) {
    if (auto* tensor = std::get_if<ir::TensorId>(&attribute.value))
      *tensor = copy.tensors().intern(graph.tensors()[*tensor]);
  }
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
  onnx::Model expanded = onnx::parse_model(defined, graph.dialects(), {.inline_functions = true});
  return run(expanded.graph, values);
}

}  // namespace regraft::onnx::operators
