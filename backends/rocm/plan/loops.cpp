#include "backends/rocm/plan/loops.hpp"

#include <array>

#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/control.hpp"
#include "ir/editor.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::rocm {
namespace {

using ir::OperandId;
using ir::OperatorId;
using Operands = std::vector<OperandId>;

/// Adds operators whose form is the same at every opset.
struct LoopWriter {
  ir::Graph& graph;
  ir::RegionId region;

  OperandId operator()(std::string_view kind, const Operands& inputs,
                       std::vector<ir::Attribute> attributes = {}) const {
    return graph.output(add(graph.kind("", kind), inputs, graph.attribute_table().intern(attributes), 1));
  }
  [[nodiscard]] OperatorId add(ir::KindId kind, const Operands& inputs, ir::AttributesId attributes,
                               std::size_t outputs) const {
    return graph.add({kind, inputs, attributes, static_cast<std::uint32_t>(outputs), region});
  }
  [[nodiscard]] OperandId constant(ElementType type, const Extents& shape, const Extents& values) const {
    return graph.add_constant(graph.tensors().intern(ir::Tensor::from_integers(type, shape, values)));
  }
  [[nodiscard]] OperandId list(const Extents& values) const {
    return constant(ElementType::i64, {std::ssize(values)}, values);
  }
  [[nodiscard]] OperandId cast(OperandId value, ElementType type) const {
    return (*this)("Cast", {value}, {{"to", static_cast<std::int64_t>(type)}});
  }
};

bool is(const ir::Graph& graph, OperatorId id, std::string_view name) {
  const ir::Kind& kind = graph.kind_of(id);
  return kind.schema != nullptr && kind.domain.empty() && kind.name() == name;
}

std::vector<OperatorId> all_operators(ir::Graph& graph) {
  const std::span<const OperatorId> order = graph.sorted();
  return {order.begin(), order.end()};
}

/// The sequence's place among the carried values is left to a number that nothing reads.
void stack_sequence(ir::Graph& graph, OperatorId concat) {
  const OperandId sequence = graph.input(concat, 0);
  const OperatorId loop = graph.producer(sequence);
  if (control_of(graph, loop) != Control::loop || graph[sequence].use_count != 1) return;
  const ir::RegionId body = regions_of(graph, loop)[0];
  const std::size_t at = index(sequence) - index(graph.output(loop));
  if (at + 2 >= graph[body].inputs.size() || !is(graph, graph.producer(graph.input(loop, at + 2)), "SequenceEmpty"))
    return;
  const OperandId carried = graph[body].inputs[at + 2];
  Operands outputs(graph.outputs(body).begin(), graph.outputs(body).end());
  const OperatorId insert = graph.producer(outputs[at + 1]);
  if (!is(graph, insert, "SequenceInsert") || graph.input(insert, 0) != carried ||
      graph.input(insert, 2) != OperandId::none || graph[carried].use_count != 1 ||
      graph[outputs[at + 1]].use_count != 1) {
    return;
  }

  const LoopWriter write{graph, graph[loop].region};
  Operands inputs(graph.inputs(loop).begin(), graph.inputs(loop).end());
  inputs[at + 2] = write.list({});
  graph.set_type(carried, graph.type(inputs[at + 2]));
  outputs[at + 1] = carried;
  outputs.push_back(graph.input(insert, 1));
  ir::Editor(graph).erase(graph[body].output);
  ir::Editor(graph).erase(insert);
  graph.set_outputs(std::vector<std::string>(outputs.size()), outputs, body);
  const std::uint32_t count = graph[loop].output_count;
  const OperatorId stacking = write.add(graph[loop].kind, inputs, graph[loop].attributes, count + 1);
  const OperatorId join = LoopWriter{graph, graph[concat].region}.add(
      graph.kind("rocm", "JoinStack"), {graph.output(stacking, count)}, graph[concat].attributes, 1);
  ir::Editor(graph).replace_uses(graph.output(concat), graph.output(join));
  ir::Editor(graph).erase(concat);
  for (std::uint32_t result = 0; result < count; ++result)
    ir::Editor(graph).replace_uses(graph.output(loop, result), graph.output(stacking, result));
  ir::Editor(graph).erase(loop);
}

bool needs_loop(ir::Graph& graph, OperatorId id) {
  if (!is(graph, id, "RNN") && !is(graph, id, "GRU") && !is(graph, id, "LSTM")) return false;
  const onnx::operators::Call call(graph, id);
  return call.is_ranked(0) && call.rank(0) == 3 && call.is_ranked(2) && call.rank(2) == 3 &&
         call.text("direction") == "forward" && !call.flag("layout") && call.dims(0)[0] != 1;
}

/// A sequence that has ended keeps its state, and has zeros in the history.
void wrap_in_loop(ir::Graph& graph, OperatorId layer) {
  constexpr std::size_t kLengths = 4;
  constexpr std::size_t kFirstState = 5;
  const std::size_t states = is(graph, layer, "LSTM") ? 2 : 1;
  Operands inputs(graph.inputs(layer).begin(), graph.inputs(layer).end());
  inputs.resize(std::max(inputs.size(), kFirstState + states), OperandId::none);
  const OperandId x = inputs[0];
  const bool has_lengths = inputs[kLengths] != OperandId::none;
  const LoopWriter outer{graph, graph[layer].region};
  const LoopWriter inner{graph, graph.add_region(outer.region)};
  const auto size = [&](OperandId value, std::int64_t axis) {
    return outer("Gather", {outer("Shape", {value}), outer.list({axis})});
  };
  const OperandId state_shape =
      outer("Concat", {outer.list({1}), size(x, 1), size(inputs[2], 2)}, {{"axis", std::int64_t{0}}});
  const OperandId zero = outer.constant(graph.type(x).element, {}, {0});
  const OperandId lengths =
      has_lengths ? outer("Reshape", {outer.cast(inputs[kLengths], ElementType::i64), outer.list({-1, 1})})
                  : OperandId::none;

  Operands initial{size(x, 0), OperandId::none};
  const OperandId step = graph.add_input("step", {ElementType::i64, {}, ir::ShapeId::scalar}, inner.region);
  Operands outputs{graph.add_input("goes_on", {ElementType::boolean, {}, ir::ShapeId::scalar}, inner.region)};
  for (OperandId& state : std::span(inputs).subspan(kFirstState, states)) {
    initial.push_back(state != OperandId::none ? state : outer("Expand", {zero, state_shape}));
    state = graph.add_input("state", {graph.type(x).element}, inner.region);
  }
  inputs[0] = inner("Gather", {x, inner("Reshape", {step, inner.list({1})})});
  const OperandId is_running = has_lengths ? inner("Greater", {lengths, step}) : OperandId::none;
  if (has_lengths) inputs[kLengths] = inner("Reshape", {inner.cast(is_running, ElementType::i32), inner.list({-1})});
  const OperatorId cell = inner.add(graph[layer].kind, inputs, graph[layer].attributes, states + 1);
  for (std::uint32_t at = 0; at < states; ++at) {
    const OperandId next = graph.output(cell, at + 1);
    outputs.push_back(has_lengths ? inner("Where", {is_running, next, inputs[kFirstState + at]}) : next);
  }
  outputs.push_back(graph.output(cell, 1));
  graph.set_outputs(std::vector<std::string>(outputs.size()), outputs, inner.region);

  const OperatorId loop =
      outer.add(graph.kind("", "Loop"), initial, graph.attribute_table().intern({{"body", inner.region}}), states + 1);
  for (std::uint32_t at = 0; at < graph[layer].output_count; ++at) {
    OperandId result = graph.output(loop, at == 0 ? states : at - 1);
    if (at > 0 && has_lengths) result = outer("Where", {outer("Greater", {lengths, outer.list({0})}), result, zero});
    ir::Editor(graph).replace_uses(graph.output(layer, at), result);
  }
  ir::Editor(graph).erase(layer);
}

}  // namespace

void stack_sequences(ir::Graph& graph) {
  const std::uint32_t before = graph.operator_limit();
  for (const OperatorId id : all_operators(graph)) {
    if (graph.is_live(id) && is(graph, id, "ConcatFromSequence")) stack_sequence(graph, id);
  }
  if (graph.operator_limit() != before) ir::infer_types(graph);
}

bool loop_over_time(ir::Graph& graph) {
  bool has_wrapped = false;
  for (const OperatorId id : all_operators(graph)) {
    if (!needs_loop(graph, id)) continue;
    wrap_in_loop(graph, id);
    has_wrapped = true;
  }
  if (has_wrapped) ir::infer_types(graph);
  return has_wrapped;
}

}  // namespace regraft::rocm
