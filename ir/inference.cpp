#include <regraft/ir/inference.hpp>

#include <array>

#include "ir/rank.hpp"

namespace regraft::ir {
namespace {

// `type_at` gives the type of the input at a position.

template <class TypeAt>
ElementType element_of(const Graph& graph, OperatorId id, const Schema& schema, int variable, TypeAt type_at) {
  if (variable < 0) return ElementType::unknown;
  const TypeVariable& declared = schema.type_variables[variable];
  if (!declared.attribute.empty()) {
    const auto* given = std::get_if<std::int64_t>(find(graph.attributes(id), declared.attribute));
    if (given != nullptr) return element_type_numbered(*given);
    const std::optional<AttributeValue> fallback = graph.attribute(id, declared.attribute);
    const auto* number = fallback ? std::get_if<std::int64_t>(&*fallback) : nullptr;
    if (number != nullptr) return element_type_numbered(*number);
  }
  const std::span<const OperandId> inputs = graph.inputs(id);
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    const Port* port = port_at(schema.inputs, position);
    if (port == nullptr || port->type_variable != variable || inputs[position] == OperandId::none) continue;
    if (const ElementType type = type_at(position).element; type != ElementType::unknown) return type;
  }
  return declared.allowed.only();
}

/// Nothing if the inputs conflict.
template <class TypeAt>
std::optional<ShapeId> shape_by_traits(const Graph& graph, OperatorId id, Traits traits, Shapes& shapes,
                                       TypeAt type_at) {
  if (traits.has(Trait::same_shape) && graph.input(id, 0) != OperandId::none) return type_at(0).shape;
  if (!traits.has(Trait::elementwise)) return ShapeId::none;
  const std::span<const OperandId> inputs = graph.inputs(id);
  ShapeId shape = ShapeId::scalar;
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    if (inputs[position] == OperandId::none) continue;
    const ShapeId other = type_at(position).shape;
    if (shape == other) continue;
    const std::optional<ShapeId> both =
        shape == ShapeId::scalar ? other : shapes.broadcast(shape, other, graph.output(id));
    if (!both) return std::nullopt;
    shape = *both;
  }
  return shape;
}

template <class TypeAt>
bool by_declaration(const Graph& graph, OperatorId id, const Schema& schema, Shapes& shapes, TypeAt type_at,
                    std::span<Type> results) {
  const std::optional<ShapeId> shape = shape_by_traits(graph, id, schema.traits, shapes, type_at);
  for (std::size_t position = 0; position < results.size(); ++position) {
    const Port* port = port_at(schema.outputs, position);
    if (port != nullptr) results[position].element = element_of(graph, id, schema, port->type_variable, type_at);
    results[position].shape = shape.value_or(ShapeId::none);
  }
  return shape.has_value();
}

/// Fills what `type` leaves open from what the value was known to be.
void complete(Shapes& shapes, Type& type, const Type& known) {
  if (type.element == ElementType::unknown) type.element = known.element;
  if (!Shapes::is_ranked(known.shape) || type.shape == known.shape) return;
  if (!Shapes::is_ranked(type.shape)) {
    type.shape = known.shape;
    return;
  }
  const std::span<const Dim> given = shapes.dims(known.shape);
  std::vector<Dim> dims(shapes.dims(type.shape).begin(), shapes.dims(type.shape).end());
  if (dims.size() != given.size()) return;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (!dims[axis].is_static() && given[axis].is_static()) dims[axis] = given[axis];
  }
  type.shape = shapes.intern(dims);
}

}  // namespace

Type type_of(Shapes& shapes, const Tensor& tensor) {
  Type type{.element = tensor.type(), .shape = shapes.intern(tensor.shape())};
  if (tensor.size() <= kMostContents && (is_integer(type.element) || type.element == ElementType::boolean)) {
    const std::vector<std::int64_t> elements = tensor.integers();
    const bool may_be_clamped = type.element == ElementType::u64 && std::ranges::count(elements, INT64_MAX) > 0;
    if (!may_be_clamped) type.contents = shapes.intern(elements);
  }
  return type;
}

bool infer_by_declaration(const Graph& graph, OperatorId id, Shapes& shapes, std::span<const Type> inputs,
                          std::span<Type> results) {
  const auto type_at = [&](std::size_t position) -> const Type& { return inputs[position]; };
  return by_declaration(graph, id, *graph.kind_of(id).schema, shapes, type_at, results);
}

Inferred infer(Graph& graph, OperatorId id) {
  const Schema* schema = graph.kind_of(id).schema;
  const std::uint32_t count = graph[id].output_count;
  if (schema == nullptr || count == 0) return {};

  Type single;
  std::vector<Type> several(count > 1 ? count : 0);
  const std::span<Type> results = count > 1 ? std::span(several) : std::span(&single, 1);
  const auto type_at = [&](std::size_t position) -> const Type& { return graph.type(graph.inputs(id)[position]); };
  Inferred inferred{.valid = by_declaration(graph, id, *schema, graph.shapes(), type_at, results) &&
                             (!schema->infer || schema->infer(graph, id, results))};
  for (std::uint32_t position = 0; position < count; ++position) {
    const OperandId value = graph.output(id, position);
    const Type before = graph.type(value);
    // Each Gather can double the rank.
    if (ShapeId& shape = results[position].shape;
        shape != before.shape && Shapes::is_ranked(shape) && graph.shapes().dims(shape).size() > kMostAxes) {
      results[position] = {.element = results[position].element, .container = results[position].container};
    }
    if (graph.kind_of(id).dialect->annotated) complete(graph.shapes(), results[position], before);
    graph.set_type(value, inferred.valid ? results[position] : Type{.element = results[position].element});
    inferred.changed |= graph.type(value) != before;
  }
  return inferred;
}

void infer_types(Graph& graph) {
  for (const OperatorId id : graph.sorted()) infer(graph, id);
}

bool accepts_types(const Graph& graph, OperatorId id) {
  const Schema* schema = graph.kind_of(id).schema;
  if (schema == nullptr) return true;
  constexpr std::size_t kTracked = 16;
  std::array<ElementType, kTracked> bound{};
  const auto accepts = [&](const Port* port, OperandId value) {
    if (value == OperandId::none || graph[value].omitted) return true;
    if (port == nullptr) return false;
    const Type& type = graph.type(value);
    if (port->type_variable < 0 || type.element == ElementType::unknown || type.container != Container::tensor) {
      return true;
    }
    const auto variable = static_cast<std::size_t>(port->type_variable);
    if (variable < kTracked) {
      if (bound[variable] != ElementType::unknown && bound[variable] != type.element) return false;
      bound[variable] = type.element;
    }
    return schema->type_variables[variable].allowed.contains(type.element);
  };
  for (std::uint32_t position = 0; position < graph[id].input_count; ++position) {
    if (!accepts(port_at(schema->inputs, position), graph.input(id, position))) return false;
  }
  for (std::uint32_t position = 0; position < graph[id].output_count; ++position) {
    if (!accepts(port_at(schema->outputs, position), graph.output(id, position))) return false;
  }
  return true;
}

bool meets_conditions(const Graph& graph, OperatorId id) {
  const Schema* schema = graph.kind_of(id).schema;
  if (schema == nullptr) return true;
  const auto is_allowed = [&](const Attribute& given) {
    const AttributeSchema* declared = schema->attribute(given.name);
    return declared == nullptr || declared->choices.allows(given.value);
  };
  return std::ranges::all_of(graph.attributes(id), is_allowed) && (!schema->valid_if || schema->valid_if(graph, id));
}

}  // namespace regraft::ir
