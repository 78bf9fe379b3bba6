// Small models for the tests of reading and writing, over a dialect of a few operators.
#pragma once

#include <string>

#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {

inline std::shared_ptr<const ir::Dialects> small_dialects() {
  using ir::Arity;
  ir::Traits elementwise;
  elementwise.add(ir::Trait::pure);
  elementwise.add(ir::Trait::elementwise);
  const auto schema = [&](const std::string& name, std::vector<ir::Port> inputs) {
    for (ir::Port& port : inputs) port.type_variable = 0;
    return ir::Schema{.name = name,
                      .spelling = name,
                      .inputs = std::move(inputs),
                      .outputs = {{"Y", Arity::one, 0}},
                      .type_variables = {{"T"}},
                      .traits = elementwise};
  };
  ir::Dialect standard{.name = "onnx", .version = 20};
  standard.operators["Neg"] = {schema("Neg", {{"X"}})};
  standard.operators["Add"] = {schema("Add", {{"A"}, {"B"}})};
  standard.operators["Sum"] = {schema("Sum", {{"terms", Arity::variadic}})};
  standard.operators["Clip"] = {schema("Clip", {{"X"}, {"min", Arity::optional}, {"max", Arity::optional}})};
  standard.operators["Scale"] = {schema("Scale", {{"X"}})};
  standard.operators["Scale"][0].attributes = {{.name = "by", .type = ir::AttributeType::real, .required = true}};

  auto dialects = std::make_shared<ir::Dialects>();
  dialects->add(std::move(standard));
  dialects->add({.name = "extra", .domain = "org.extra", .version = 3});
  dialects->add({.name = "device", .domain = "device", .internal = true});
  return dialects;
}

inline Model model_of(const std::string& graph, const ReadOptions& options = {}, int ir_version = 9) {
  const std::string header = "<ir_version: " + std::to_string(ir_version) + R"(, opset_import: ["" : 18, "my" : 1]>)";
  return parse_model_text(header + graph, small_dialects(), options);
}

inline ir::OperandId value_named(const ir::Graph& graph, std::string_view name) {
  for (std::uint32_t at = 0; at < graph.operand_limit(); ++at) {
    const ir::OperandId value{at};
    if (graph.name(value) == name && graph.is_live(graph.producer(value))) return value;
  }
  return ir::OperandId::none;
}

inline std::string type_named(const Model& model, std::string_view name) {
  return model.graph.shapes().to_string(model.graph.type(value_named(model.graph, name)));
}

/// The operators in order, as in `t=Neg(x) y=Add(t,x)`.
inline std::string listing(ir::Graph& graph) {
  const auto names = [&](auto values) {
    std::string text;
    for (const ir::OperandId value : values) {
      text += std::string(value == ir::OperandId::none ? "" : graph.name(value)) + ',';
    }
    return text.substr(0, text.size() - 1);
  };
  std::string text;
  for (const ir::OperatorId id : graph.sorted()) {
    if (graph[id].kind <= ir::KindId::constant) continue;
    text += names(graph.outputs(id)) + '=' + graph.kind_of(id).name() + '(' + names(graph.inputs(id)) + ") ";
  }
  return text.substr(0, text.size() - 1);
}

}  // namespace regraft::onnx
