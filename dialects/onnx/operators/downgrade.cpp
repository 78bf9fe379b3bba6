// Moves a model to an older operator set. The two schemas of an operator say most of what must be done: an input that
// was an attribute must be a constant, and an attribute that did not exist must have its default. Where more has
// changed, there is a step for it below. An operator that cannot be said in the old way is replaced by its definition,
// whose operators are then treated alike.
#include <algorithm>

#include "dialects/onnx/file/validation.hpp"
#include "dialects/onnx/file/versions.hpp"
#include "dialects/onnx/operators/definitions.hpp"
#include "dialects/onnx/operators/upgrade_steps.hpp"
#include "ir/editor.hpp"
#include <regraft/dialects/onnx/upgrade.hpp>
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using namespace ir;
using operators::Draft;

/// Before it, negative axes and indices were not allowed, which a model does not always show.
constexpr int kOldestOpset = 11;

void drop(Draft& draft, std::string_view name) {
  std::erase_if(draft.attributes, [&](const Attribute& attribute) { return attribute.name == name; });
}

std::span<const Dim> dims_of(const Draft& draft, std::size_t input) {
  const ShapeId shape = draft.graph.type(draft.inputs[input]).shape;
  if (!Shapes::is_ranked(shape)) throw Error("the rank of its input is unknown");
  return draft.graph.shapes().dims(shape);
}

/// The old form works on all the axes from `axis` on.
void softmax_13(Draft& draft) {
  const auto axis = std::get<std::int64_t>(draft.graph.attribute(draft.original, "axis").value());
  if (axis != -1 && axis != std::ssize(dims_of(draft, 0)) - 1) throw Error("it is not along the last axis");
  drop(draft, "axis");
  draft.attributes.push_back({"axis", std::int64_t{-1}});
}

void quantisation_13(Draft& draft) {
  if (!dims_of(draft, 1).empty()) throw Error("its scale is not a scalar");
  drop(draft, "axis");
}

/// The old form cannot tell a list of no axes from no list, which stands for every axis of size 1.
void squeeze_13(Draft& draft) {
  const Tensor* axes = draft.inputs.size() > 1 ? draft.graph.constant(draft.inputs[1]) : nullptr;
  if (axes != nullptr && axes->size() == 0) throw Error("its list of axes is empty");
}

void batch_normalization_14(Draft& draft) {
  if (draft.output_count > 1) throw Error("it is in training mode");
}

void split_18(Draft& draft) {
  if (find(draft.attributes, "num_outputs") == nullptr) return;
  const auto axis = std::get<std::int64_t>(draft.graph.attribute(draft.original, "axis").value());
  const std::span<const Dim> dims = dims_of(draft, 0);
  const std::size_t at = axis < 0 ? axis + dims.size() : axis;
  if (at >= dims.size() || !draft.graph.shapes().is_multiple(dims[at], draft.output_count))
    throw Error("its parts may differ in size");
  drop(draft, "num_outputs");
}

template <Container kNew>
void refuse_container(Draft& draft) {
  for (const OperandId result : draft.graph.outputs(draft.original)) {
    if (draft.graph.type(result).container == kNew)
      throw Error("it did not take {}", kNew == Container::sequence ? "sequences" : "optionals");
  }
}

void optional_18(Draft& draft) {
  if (draft.inputs.empty() || draft.inputs[0] == OperandId::none ||
      draft.graph.type(draft.inputs[0]).container != Container::optional)
    throw Error("its input is not an optional");
}

/// The old form keeps a last window that starts in the padding, as one can if the stride and the padding reach past it.
void pool_22(Draft& draft) {
  const auto* rounds_up = std::get_if<std::int64_t>(find(draft.attributes, "ceil_mode"));
  if (rounds_up == nullptr || *rounds_up == 0) return;
  const auto list = [&](std::string_view name) {
    return std::get<std::vector<std::int64_t>>(
        draft.graph.attribute(draft.original, name).value_or(std::vector<std::int64_t>{}));
  };
  const std::vector<std::int64_t> window = list("kernel_shape");
  const std::vector<std::int64_t> strides = list("strides");
  const std::vector<std::int64_t> pads = list("pads");
  for (std::size_t axis = 0; axis < std::min(window.size(), strides.size()); ++axis) {
    const std::int64_t after = pads.size() == 2 * window.size() ? pads[window.size() + axis] : 0;
    if (after + strides[axis] > window[axis]) throw Error("its last window may start in the padding");
  }
}

struct Downgrade {
  int version;  ///< The first with the new form.
  std::string_view spelling;
  /// Throws, with just the reason, if the operator has no equal before that.
  void (*apply)(Draft&);
};

constexpr auto kSteps = std::to_array<Downgrade>({
    {13, "DequantizeLinear", quantisation_13},
    {13, "Hardmax", softmax_13},
    {13, "If", refuse_container<Container::sequence>},
    {13, "Loop", refuse_container<Container::sequence>},
    {13, "LogSoftmax", softmax_13},
    {13, "QuantizeLinear", quantisation_13},
    {13, "Softmax", softmax_13},
    {13, "Squeeze", squeeze_13},
    {14, "BatchNormalization", batch_normalization_14},
    {14, "Identity", refuse_container<Container::sequence>},
    {16, "Identity", refuse_container<Container::optional>},
    {16, "If", refuse_container<Container::optional>},
    {16, "Loop", refuse_container<Container::optional>},
    {18, "OptionalGetElement", optional_18},
    {18, "OptionalHasElement", optional_18},
    {18, "Split", split_18},
    {22, "AveragePool", pool_22},
    {22, "LpPool", pool_22},
    {22, "MaxPool", pool_22},
    {29, "HammingWindow", [](Draft&) { throw Error("its coefficients have changed"); }},
});

AttributeValue as_attribute(const Tensor& tensor, const AttributeSchema& declared) {
  if (declared.type == AttributeType::integers) return tensor.integers();
  if (declared.type == AttributeType::integer && tensor.size() == 1) return tensor.integer(0);
  if (declared.type == AttributeType::real && tensor.size() == 1) return static_cast<float>(tensor.number(0));
  throw Error("its input `{}` cannot be an attribute", declared.name);
}

void move_inputs_to_attributes(Draft& draft, const Schema& newer, const Schema& older) {
  for (; !draft.inputs.empty() && port_at(older.inputs, draft.inputs.size() - 1) == nullptr; draft.inputs.pop_back()) {
    if (draft.inputs.back() == OperandId::none) continue;
    const std::string& name = port_at(newer.inputs, draft.inputs.size() - 1)->name;
    const AttributeSchema* declared = older.attribute(name);
    const Tensor* tensor = draft.graph.constant(draft.inputs.back());
    if (declared == nullptr) throw Error("it has an input `{}`", name);
    if (tensor == nullptr) throw Error("its input `{}` is not a constant", name);
    if (tensor->size() > 0 || declared->required) draft.attributes.push_back({name, as_attribute(*tensor, *declared)});
  }
}

void drop_defaults(Draft& draft, const Schema& newer, const Schema& older) {
  std::erase_if(draft.attributes, [&](const Attribute& attribute) {
    if (older.attribute(attribute.name) != nullptr) return false;
    const AttributeSchema& declared = *newer.attribute(attribute.name);
    const std::optional<AttributeValue> usual =
        declared.computed_default ? declared.computed_default(draft.graph, draft.original) : declared.default_value;
    if (!usual || !identical(*usual, attribute.value)) throw Error("it has an attribute `{}`", attribute.name);
    return true;
  });
}

void require_types(const Draft& draft, const Schema& older) {
  const auto require = [&](const Port* port, OperandId value) {
    if (value == OperandId::none || draft.graph[value].omitted) return;
    if (port == nullptr) throw Error("it has more results than it could");
    const Type& type = draft.graph.type(value);
    if (port->type_variable >= 0 && type.element != ElementType::unknown && type.container == Container::tensor &&
        !older.type_variables[port->type_variable].allowed.contains(type.element))
      throw Error("it did not take {}", name(type.element));
  };
  for (std::size_t at = 0; at < draft.inputs.size(); ++at) require(port_at(older.inputs, at), draft.inputs[at]);
  for (std::uint32_t at = 0; at < draft.output_count; ++at)
    require(port_at(older.outputs, at), draft.graph.output(draft.original, at));
}

/// The operator in its older form, or nothing if that is the same. Throws, with just the reason, if it has none.
std::optional<Draft> older_form(Graph& graph, OperatorId id, int version) {
  const Kind& kind = graph.kind_of(id);
  if (kind.overload == kWithUnknownAttribute) throw Error("it has an attribute that ONNX does not define");
  if (kind.dialect == nullptr || !kind.dialect->operators.contains(kind.spelling)) return std::nullopt;
  const Schema* older = kind.dialect->find(kind.spelling, version);
  if (kind.schema == nullptr) throw Error("its form is not known");
  if (older == nullptr) throw Error("it did not exist");
  if (older == kind.schema) return std::nullopt;
  Draft draft{graph,
              id,
              version,
              kind.spelling,
              {graph.inputs(id).begin(), graph.inputs(id).end()},
              {graph.attributes(id).begin(), graph.attributes(id).end()},
              graph[id].output_count};
  bool means_the_same = older->name == kind.schema->name;
  for (const Downgrade& step : kSteps) {
    if (step.spelling != kind.spelling || step.version <= version || step.version > kind.schema->since) continue;
    step.apply(draft);
    means_the_same = true;
  }
  if (!means_the_same) throw Error("it had another meaning");
  drop_defaults(draft, *kind.schema, *older);
  move_inputs_to_attributes(draft, *kind.schema, *older);
  require_types(draft, *older);
  return draft;
}

/// Before opset 13, Resize takes an empty tensor for an input that it does not use.
void fill_required_inputs(Draft& draft) {
  Graph& graph = draft.graph;
  const Schema& older = *graph.kind_of(draft.original).dialect->find(draft.spelling, draft.target);
  for (std::size_t at = 0; at < std::min(draft.inputs.size(), older.inputs.size()); ++at) {
    if (draft.inputs[at] == OperandId::none && older.inputs[at].arity == Arity::one)
      draft.inputs[at] = graph.add_constant(graph.tensors().intern(Tensor::from_numbers(ElementType::f32, {0}, {})));
  }
}

void expand(Model& model, OperatorId id) {
  Graph& graph = model.graph;
  Model definition = operators::definition_of(graph, id, [&](Shapes& shapes, std::size_t position) {
    Type type{.element = graph.type(graph.input(id, position)).element};
    const ShapeId shape = graph.type(graph.input(id, position)).shape;
    if (!Shapes::is_ranked(shape)) return type;
    std::vector<Dim> dims;
    for (const Dim dim : graph.shapes().dims(shape)) dims.push_back(dim.is_static() ? dim : shapes.symbol("?"));
    type.shape = shapes.intern(dims);
    return type;
  });
  upgrade_opset(definition, graph.version(*graph.kind_of(id).dialect));
  Graph& body = definition.graph;
  std::map<OperandId, OperandId> copies{{OperandId::none, OperandId::none}};
  auto parameter = body[RegionId::root].inputs.begin();
  for (const OperandId input : graph.inputs(id)) {
    if (input != OperandId::none) copies[*parameter++] = input;
  }
  const Draft place{graph, id};
  for (const OperatorId step : body.sorted()) {
    if (body[step].kind < KindId::constant) continue;
    if (body[step].kind == KindId::constant) {
      copies[body.output(step)] = graph.add_constant(graph.tensors().intern(*body.constant(body.output(step))));
      continue;
    }
    std::vector<OperandId> inputs;
    for (const OperandId input : body.inputs(step)) inputs.push_back(copies.at(input));
    const OperatorId copy = place.add(body.kind_of(step).spelling, inputs, operators::attributes_for(graph, body, step),
                                      body[step].output_count);
    for (std::uint32_t at = 0; at < body[step].output_count; ++at)
      copies[body.output(step, at)] = graph.output(copy, at);
  }
  for (std::uint32_t at = 0; at < graph[id].output_count; ++at) {
    // The result may be one of the inputs, which must keep its name.
    const OperatorId result = place.add("Identity", std::array{copies.at(body.outputs(RegionId::root)[at])});
    if (!graph[graph.output(id, at)].omitted) operators::hand_over(model, graph.output(id, at), graph.output(result));
  }
  Editor(graph).erase(id);
}

struct Obstacle {
  OperatorId at;
  std::string reason;
};

std::vector<OperatorId> standard_operators(Graph& graph) {
  std::vector<OperatorId> found;
  std::ranges::copy_if(graph.sorted(), std::back_inserter(found),
                       [&](OperatorId id) { return graph.kind_of(id).domain.empty(); });
  return found;
}

std::vector<Obstacle> find_obstacles(Graph& graph, int version) {
  std::vector<Obstacle> found;
  for (const OperatorId id : standard_operators(graph)) {
    try {
      older_form(graph, id, version);
    } catch (const Error& error) {
      found.push_back({id, error.what()});
    }
  }
  return found;
}

[[noreturn]] void refuse(const Graph& graph, const Obstacle& obstacle, int version) {
  throw Error("cannot lower {} to opset {}: {}", graph.describe(obstacle.at), version, obstacle.reason);
}

/// An operator without a definition may yet be simplified away, once its neighbours are expanded.
void remove_obstacles(Model& model, int version, const std::function<void()>& simplify) {
  if (find_obstacles(model.graph, version).empty()) return;
  for (;;) {
    simplify();
    const std::vector<Obstacle> obstacles = find_obstacles(model.graph, version);
    if (obstacles.empty()) return;
    const auto left = std::ranges::count_if(obstacles, [&](const Obstacle& obstacle) {
      try {
        if (model.graph.kind_of(obstacle.at).schema == nullptr) return true;
        expand(model, obstacle.at);
        return false;
      } catch (const Error&) {
        return true;
      }
    });
    if (left == std::ssize(obstacles)) refuse(model.graph, obstacles.front(), version);
    infer_types(model.graph);
  }
}

std::int64_t least_ir_version(const Graph& graph, int version) {
  std::int64_t least = ir_version_for(version);
  for (std::uint32_t at = 0; at < graph.operand_limit(); ++at) {
    if (graph.is_live(graph.producer(OperandId{at})))
      least = std::max(least, ir_version_for(graph.type(OperandId{at}).element));
  }
  return least;
}

}  // namespace

void downgrade_opset(Model& model, int version, const std::function<void()>& simplify) {
  Graph& graph = model.graph;
  if (version < kOldestOpset) throw Error("a model can be lowered to opset {}, and no further", kOldestOpset);
  operators::refuse_carried_graphs(model.envelope, version);
  remove_obstacles(model, version, simplify);
  for (const OperatorId id : standard_operators(graph)) {
    std::optional<Draft> draft = older_form(graph, id, version);
    if (!draft) continue;
    fill_required_inputs(*draft);
    const bool is_same = std::ranges::equal(draft->inputs, graph.inputs(id)) &&
                         graph.attribute_table().intern(draft->attributes) == graph[id].attributes;
    if (!is_same) replace(model, *draft);
  }
  graph.set_version("", version);
  infer_types(graph);
  for (const OperatorId id : standard_operators(graph)) {
    if (!meets_conditions(graph, id) || !accepts_types(graph, id))
      refuse(graph, {id, "it did not allow these attributes or types"}, version);
  }
  if (model.envelope.functions.empty())
    model.envelope.ir_version = std::min(model.envelope.ir_version, least_ir_version(graph, version));
}

}  // namespace regraft::onnx
