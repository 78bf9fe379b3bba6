#include "dialects/onnx/operators/upgrade_steps.hpp"

#include "dialects/onnx/file/node.hpp"
#include "ir/editor.hpp"

namespace regraft::onnx::upgrade {
namespace {

ir::OperandId constant(const Draft& draft, Tensor tensor, std::string_view role) {
  ir::Graph& graph = draft.graph;
  const ir::OperandId value = graph.add_constant(graph.tensors().intern(std::move(tensor)));
  graph.set_name(value,
                 graph.add_name(std::string(graph.name(graph.output(draft.original))) + '_' + std::string(role)));
  return value;
}

/// A number takes the element type of its input's type variable, as Clip's bounds do that of the data.
Tensor as_input(const Draft& draft, const ir::Schema& schema, const ir::Port& port, const ir::AttributeValue& value) {
  Tensor plain = tensor_from(value);
  if (!plain.shape().empty()) return plain;
  if (schema.traits.has(ir::Trait::vector_inputs)) return plain.reshaped({1});
  if (port.type_variable != schema.inputs.front().type_variable) return plain;
  const ElementType element = draft.graph.type(draft.inputs[0]).element;
  if (element == ElementType::unknown) throw Error("the element type of its input is unknown");
  return Tensor::from_numbers(element, {}, std::array{plain.number(0)});
}

}  // namespace

void move_attributes_to_inputs(Draft& draft, const ir::Schema& schema) {
  for (std::size_t position = 0; position < schema.inputs.size(); ++position) {
    const ir::Port& port = schema.inputs[position];
    const auto found = std::ranges::find(draft.attributes, port.name, &ir::Attribute::name);
    if (found == draft.attributes.end() || schema.attribute(port.name) != nullptr) continue;
    Tensor tensor = as_input(draft, schema, port, found->value);
    draft.attributes.erase(found);
    // As an attribute, an empty list means the same as none.
    if (tensor.size() > 0 || port.arity == ir::Arity::one) set_input(draft, position, std::move(tensor), port.name);
  }
}

std::string_view text(const Draft& draft, std::string_view name) {
  const auto* given = std::get_if<std::string>(ir::find(draft.attributes, name));
  return given == nullptr ? std::string_view() : *given;
}

void set_input(Draft& draft, std::size_t position, Tensor tensor, std::string_view role) {
  if (draft.inputs.size() <= position) draft.inputs.resize(position + 1, ir::OperandId::none);
  draft.inputs[position] = constant(draft, std::move(tensor), role);
}

void spell_out(Draft& draft, std::string_view name, ir::AttributeValue value) {
  if (ir::find(draft.attributes, name) == nullptr) draft.attributes.push_back({std::string(name), std::move(value)});
}

void drop_outputs(Draft& draft, std::uint32_t first, std::string_view reason) {
  for (std::uint32_t position = first; position < draft.output_count; ++position) {
    if (draft.graph[draft.graph.output(draft.original, position)].use_count > 0) throw Error("{}", reason);
  }
  draft.output_count = first;
}

ir::OperatorId Draft::add(std::string_view op_type, std::span<const ir::OperandId> operands,
                          std::vector<ir::Attribute> given, std::uint32_t results) const {
  const ir::OperatorId id = ir::Editor(graph).stage(
      {graph.kind("", op_type), operands, graph.attribute_table().intern(given), results, graph[original].region});
  ir::Editor(graph).link(id, graph[original].rank);
  graph.set_name(graph.output(id),
                 graph.add_name(std::string(graph.name(graph.output(original))) + '_' + std::string(op_type)));
  return id;
}

}  // namespace regraft::onnx::upgrade
