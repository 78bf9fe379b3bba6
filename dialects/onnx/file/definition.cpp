#include "dialects/onnx/file/definition.hpp"

#include "dialects/onnx/file/library/call.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {

using namespace ir;

std::vector<Attribute> attributes_for(Graph& target, const Graph& graph, OperatorId id) {
  if (!graph.regions(id).empty()) throw Error(Error::Kind::not_implemented, "{} has a subgraph", graph.describe(id));
  std::vector<Attribute> attributes(graph.attributes(id).begin(), graph.attributes(id).end());
  for (Attribute& attribute : attributes) {
    if (auto* tensor = std::get_if<TensorId>(&attribute.value)) *tensor = target.tensors().intern(graph.tensors()[*tensor]);
  }
  return attributes;
}

Model definition_of(const Graph& graph, OperatorId id) {
  const Kind& kind = graph.kind_of(id);
  Model alone{Graph(graph.dialects()), {}};
  Graph& copy = alone.graph;
  copy.set_version(kind.domain, graph.version(*kind.dialect));
  std::vector<OperandId> operands;
  for (const OperandId input : graph.inputs(id)) {
    operands.push_back(input == OperandId::none ? input : copy.add_input("input" + std::to_string(operands.size()), {.element = graph.type(input).element}));
    if (input == OperandId::none || !Shapes::is_ranked(graph.type(input).shape)) continue;
    std::vector<Dim> dims;
    for (const Dim dim : graph.shapes().dims(graph.type(input).shape))
      dims.push_back(dim.is_static() ? dim : copy.shapes().unknown(operands.back(), dims.size()));
    copy.set_type(operands.back(), {.element = graph.type(input).element, .shape = copy.shapes().intern(dims)});
  }
  std::vector<Attribute> attributes = attributes_for(copy, graph, id);
  const OperatorId call = copy.add({copy.kind(kind.domain, kind.spelling), operands,
                                    copy.attribute_table().intern(attributes), graph[id].output_count});
  const std::vector<OperandId> outputs(copy.outputs(call).begin(), copy.outputs(call).end());
  std::vector<std::string> names;
  for (const OperandId output : outputs) {
    names.push_back("output" + std::to_string(names.size()));
    // A file must declare these, though nothing reads what it says.
    copy.set_type(output, {.element = ElementType::f32});
  }
  copy.set_outputs(names, outputs);
  return parse_model(library::define(serialize_model(alone)), graph.dialects(), {.inline_functions = true});
}

}  // namespace regraft::onnx
