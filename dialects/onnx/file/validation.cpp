#include "dialects/onnx/file/validation.hpp"

#include <array>

#include "ir/editor.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using namespace ir;

template <class T>
bool holds(const AttributeValue& value) {
  return std::holds_alternative<T>(value);
}

struct Expectation {
  std::string_view description;
  bool (*accepts)(const AttributeValue&);
};

/// In the order of `AttributeType`.
constexpr auto kExpectations = std::to_array<Expectation>({
    {"an integer", holds<std::int64_t>},
    {"a float", holds<float>},
    {"a string", holds<std::string>},
    {"an integer", holds<std::int64_t>},
    {"an integer", holds<std::int64_t>},
    {"a tensor", holds<TensorId>},
    {"a graph", holds<RegionId>},
    {"a list of integers", holds<std::vector<std::int64_t>>},
    {"a list of floats", holds<std::vector<float>>},
    {"a list of strings", holds<std::vector<std::string>>},
    {"anything", [](const AttributeValue&) { return true; }},
});
static_assert(kExpectations.size() == index(AttributeType::opaque) + 1);

template <class IsPresent>
void check_side(const Graph& graph, OperatorId id, std::string_view side, const std::vector<Port>& ports,
                std::size_t count, IsPresent is_present) {
  if (count > 0 && port_at(ports, count - 1) == nullptr) {
    throw Error("{} has {} {}s, but at most {} are allowed", graph.describe(id), count, side, ports.size());
  }
  for (std::size_t position = 0; position < ports.size(); ++position) {
    if (ports[position].arity == Arity::one && (position >= count || !is_present(position))) {
      throw Error("{} lacks its {} `{}`", graph.describe(id), side, ports[position].name);
    }
  }
}

}  // namespace

void check_ports(const Graph& graph, OperatorId id) {
  const Schema& schema = *graph.kind_of(id).schema;
  const std::span<const OperandId> inputs = graph.inputs(id);
  check_side(graph, id, "input", schema.inputs, inputs.size(),
             [&](std::size_t position) { return inputs[position] != OperandId::none; });
  check_side(graph, id, "output", schema.outputs, graph[id].output_count,
             [&](std::uint32_t position) { return !graph[graph.output(id, position)].omitted; });
  if (schema.inputs.empty() || schema.inputs.back().arity != Arity::variadic) return;

  const std::span<const OperandId> repeated = inputs.subspan(std::min(inputs.size(), schema.inputs.size() - 1));
  if (inputs.empty() && schema.inputs.size() == 1) throw Error("{} has no inputs", graph.describe(id));
  if (std::ranges::count(repeated, OperandId::none) > 0) {
    throw Error("{} leaves out one of its inputs `{}`", graph.describe(id), schema.inputs.back().name);
  }
}

bool has_unknown(const Schema& schema, Attributes attributes) {
  // ONNX leaves the names that start with two underscores to tools.
  return std::ranges::any_of(attributes, [&](const Attribute& one) {
    return schema.attribute(one.name) == nullptr && !one.name.starts_with("__");
  });
}

void check_attributes(const Graph& graph, OperatorId id) {
  const Schema& schema = *graph.kind_of(id).schema;
  for (const auto& [name, value] : graph.attributes(id)) {
    const AttributeSchema* declared = schema.attribute(name);
    if (declared == nullptr) continue;
    if (const Expectation& expected = kExpectations[index(declared->type)]; !expected.accepts(value)) {
      throw Error("the attribute `{}` of {} must be {}", name, graph.describe(id), expected.description);
    }
  }
  for (const AttributeSchema& declared : schema.attributes) {
    if (declared.required && find(graph.attributes(id), declared.name) == nullptr) {
      throw Error("{} lacks its attribute `{}`", graph.describe(id), declared.name);
    }
  }
}

bool fits_schema(Graph& graph, const OperatorSpec& spec, std::span<const std::string_view> outputs) {
  const OperatorId id = Editor(graph).stage(spec);
  for (std::uint32_t position = 0; position < spec.output_count; ++position) {
    if (outputs[position].empty()) graph.omit(graph.output(id, position));
  }
  bool fits = true;
  try {
    check_ports(graph, id);
    check_attributes(graph, id);
  } catch (const Error&) {
    fits = false;
  }
  Editor(graph).discard_staged(index(id));
  return fits;
}

}  // namespace regraft::onnx
