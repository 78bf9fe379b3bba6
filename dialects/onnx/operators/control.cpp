// The operators with subgraphs.
#include "dialects/onnx/operators/control.hpp"

#include <array>
#include <unordered_set>
#include <utility>

#include "dialects/onnx/operators/containers.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::onnx::infer {
namespace {

using ir::Graph;
using ir::OperandId;
using ir::OperatorId;
using ir::RegionId;

void branch(Call& call) {
  const Graph& graph = call.graph();
  std::span<const OperandId> first = graph.outputs(call.region("then_branch"));
  std::span<const OperandId> second = graph.outputs(call.region("else_branch"));
  require(first.size() == call.results().size() && second.size() == first.size(),
          "the branches do not fit the outputs");
  if (call.scalar(0) == 1) second = first;
  if (call.scalar(0) == 0) first = second;
  for (std::size_t at = 0; at < first.size(); ++at) {
    require(first[at] != OperandId::none && second[at] != OperandId::none, "a branch omits an output");
    call.results()[at] =
        either(call.shapes(), graph.type(first[at]), graph.type(second[at]), graph.output(call.id(), at));
  }
}

/// The region's own live operators, each after all that it depends on.
std::vector<OperatorId> region_order(const Graph& graph, RegionId region) {
  std::vector<OperatorId> order;
  std::unordered_set<OperatorId> opened;
  std::vector<std::pair<OperatorId, bool>> stack;  // With whether what it depends on has been placed.
  for (const OperatorId member : graph[region].members | std::views::reverse) stack.emplace_back(member, false);
  while (!stack.empty()) {
    const auto [id, is_ready] = stack.back();
    stack.pop_back();
    if (is_ready) {
      if (graph[id].region == region) order.push_back(id);
    } else if (graph.is_live(id) && graph.encloses(region, graph[id].region) && opened.insert(id).second) {
      stack.emplace_back(id, true);
      graph.for_each_dependency(id, [&](OperatorId needed) { stack.emplace_back(needed, false); });
    }
  }
  return order;
}

void infer_region(Graph& graph, RegionId region) {
  for (const OperatorId id : region_order(graph, region)) {
    // The branches of If have no inputs, so nothing else would bring them up to date.
    for (const RegionId inner : graph.regions(id)) {
      if (graph[inner].inputs.empty()) infer_region(graph, inner);
    }
    ir::infer(graph, id);
  }
}

/// Where the values that go round a loop lie among the operator's inputs (and the body's), and the body's outputs.
struct Carried {
  RegionId body;
  std::size_t count;
  std::size_t first_input;
  std::size_t first_output;
};

/// Gives the carried values the types that hold in every iteration: their first ones, weakened until the body keeps
/// them.
void infer_carried(Call& call, const Carried& carried) {
  // Each pass goes through the loops inside, so a deep nest gets one pass, with nothing assumed.
  constexpr int kDeepest = 3;
  constexpr int kMostPasses = 8;
  Graph& graph = call.editable_graph();
  int depth = 0;
  for (RegionId outer = graph[carried.body].parent; outer != RegionId::none; outer = graph[outer].parent) ++depth;
  const std::span inputs = std::span(graph[carried.body].inputs).subspan(carried.first_input, carried.count);
  for (std::size_t at = 0; at < carried.count; ++at) graph.set_type(inputs[at], call.type(carried.first_input + at));

  bool changed = true;
  for (int pass = 1; changed; ++pass) {
    if (depth > kDeepest || pass == kMostPasses) {
      for (const OperandId input : inputs)
        graph.set_type(input, {graph.type(input).element, graph.type(input).container});
      infer_region(graph, carried.body);
      break;
    }
    infer_region(graph, carried.body);
    changed = false;
    for (std::size_t at = 0; at < carried.count; ++at) {
      const Type before = graph.type(inputs[at]);
      const Type& next = graph.type(graph.outputs(carried.body)[carried.first_output + at]);
      graph.set_type(inputs[at], either(graph.shapes(), before, next, inputs[at]));
      changed |= graph.type(inputs[at]) != before;
    }
  }
  for (std::size_t at = 0; at < carried.count; ++at) {
    const Type& first = call.type(carried.first_input + at);
    call.results()[at] = either(graph.shapes(), first, graph.type(inputs[at]), graph.output(call.id(), at));
  }
}

/// A result that stacks what each iteration gives. If there is none, only the static sizes survive.
void set_stacked(Call& call, std::size_t result, OperandId part, RegionId body, std::int64_t axis, Dim iterations) {
  const Graph& graph = call.graph();
  const Type& type = graph.type(part);
  call.results()[result] = {.element = type.element};
  if (!Shapes::is_ranked(type.shape)) return;
  const auto is_outside = [&](OperandId value) {
    return index(value) < graph.operand_limit() && !graph.encloses(body, graph[graph.producer(value)].region);
  };
  const bool runs = call.shapes().keeps_sizes_of_empty_stacks() || call.shapes().proved_less(0, iterations);
  Dims dims;
  for (const Dim dim : call.shapes().dims(type.shape)) {
    dims.push_back(dim.is_static() || (runs && call.shapes().all_unknowns(dim, is_outside)) ? dim : call.undecided());
  }
  dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(normalize_axis(axis, dims.size() + 1)), iterations);
  call.set_shape(std::move(dims), result);
}

Dim iterations_of_loop(const Call& call, RegionId body) {
  const Graph& graph = call.graph();
  const std::optional<Dim> limit = call.has(0) ? call.scalar(0) : std::nullopt;
  OperandId next = graph.outputs(body)[0];
  while (graph.kind_of(graph.producer(next)).name() == "Identity" &&
         graph.kind_of(graph.producer(next)).schema != nullptr &&
         graph.input(graph.producer(next), 0) != OperandId::none) {
    next = graph.input(graph.producer(next), 0);
  }
  const bool goes_on = next == graph[body].inputs[1] || graph.type(next).contents == call.shapes().intern(Dims{1});
  return limit && goes_on && (!call.has(1) || call.scalar(1) == 1) ? call.shapes().maximum(*limit, 0)
                                                                   : call.undecided();
}

/// A staged operator may yet be discarded, so it leaves the types in its body as they are, and gets only elements.
bool settle_if_staged(Call& call, RegionId body) {
  const Graph& graph = call.graph();
  if (graph.is_live(call.id())) return false;
  const std::span<const OperandId> outputs = graph.outputs(body).last(call.results().size());
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    call.results()[at] = {graph.type(outputs[at]).element, graph.type(outputs[at]).container};
  }
  return true;
}

/// For a body whose inputs are not derived. What the file declares of their shapes is not trusted.
void forget_input_shapes(Call& call, RegionId body) {
  Graph& graph = call.editable_graph();
  if (!graph.is_live(call.id())) return;
  for (const OperandId input : graph[body].inputs) {
    graph.set_type(input, {graph.type(input).element, graph.type(input).container});
  }
  infer_region(graph, body);
}

void loop(Call& call) {
  Graph& graph = call.editable_graph();
  const RegionId body = loop_body(call);
  if (settle_if_staged(call, body)) return;
  const std::size_t count = graph[body].inputs.size() - 2;
  const auto set_element = [&](OperandId input, ElementType element) {
    graph.set_type(input, {.element = element, .shape = graph.type(input).shape});
  };
  set_element(graph[body].inputs[0], ElementType::i64);
  set_element(graph[body].inputs[1], ElementType::boolean);
  infer_carried(call, {body, count, 2, 1});
  for (std::size_t result = count; result < call.results().size(); ++result) {
    set_stacked(call, result, graph.outputs(body)[result + 1], body, 0, iterations_of_loop(call, body));
  }
}

void scan(Call& call) {
  if (call.since() < 9) return forget_input_shapes(call, call.region("body"));
  Graph& graph = call.editable_graph();
  const ScanParts parts = scan_parts(call);
  if (settle_if_staged(call, parts.body)) return;
  Dim iterations = call.undecided();
  for (std::size_t position = parts.states; position < call.input_count(); ++position) {
    Type slice{.element = call.type(position).element};
    if (call.is_ranked(position)) {
      Dims dims = call.copy_dims(position);
      const std::size_t axis = normalize_axis(parts.input_axes[position - parts.states], dims.size());
      iterations = call.unify(dims[axis], iterations);
      dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis));
      slice.shape = call.shapes().intern(dims);
    }
    graph.set_type(graph[parts.body].inputs[position], slice);
  }
  infer_carried(call, {parts.body, parts.states, 0, 0});
  for (std::size_t result = parts.states; result < call.results().size(); ++result) {
    set_stacked(call, result, graph.outputs(parts.body)[result], parts.body, parts.output_axes[result - parts.states],
                iterations);
  }
}

void sequence_map(Call& call) {
  forget_input_shapes(call, call.region("body"));
  const std::span<const OperandId> outputs = call.graph().outputs(call.region("body"));
  require(outputs.size() == call.results().size() && std::ranges::count(outputs, OperandId::none) == 0,
          "the body does not fit the outputs");
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    call.results()[at] = {call.graph().type(outputs[at]).element, Container::sequence};
  }
}

void require_arity(const Graph& graph, RegionId body, std::size_t inputs, std::size_t outputs) {
  require(graph[body].inputs.size() == inputs && graph.outputs(body).size() == outputs &&
              std::ranges::count(graph.outputs(body), OperandId::none) == 0,
          "the body does not fit the inputs and outputs");
}

}  // namespace

Type either(Shapes& shapes, const Type& left, const Type& right, OperandId value) {
  if (left == right) return left;
  Type joined{left.element == ElementType::unknown ? right.element : left.element, left.container, left.shape};
  if (left.container != right.container) joined.container = Container::other;
  if (left.shape == right.shape) return joined;
  joined.shape = Shapes::unranked(value);
  if (!Shapes::is_ranked(left.shape) || !Shapes::is_ranked(right.shape)) return joined;
  const std::span<const Dim> others = shapes.dims(right.shape);
  Dims dims(shapes.dims(left.shape).begin(), shapes.dims(left.shape).end());
  if (dims.size() != others.size()) return joined;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != others[axis]) dims[axis] = shapes.unknown(value, axis);
  }
  joined.shape = shapes.intern(dims);
  return joined;
}

RegionId loop_body(const Call& call) {
  const RegionId body = call.region("body");
  const std::size_t inputs = std::max<std::size_t>(call.input_count(), 2);
  const std::size_t outputs = call.graph()[call.id()].output_count;
  require(outputs >= inputs - 2, "a carried value has no output");
  require_arity(call.graph(), body, inputs, outputs + 1);
  return body;
}

ScanParts scan_parts(const Call& call) {
  const std::int64_t scanned = call.integer("num_scan_inputs");
  const std::size_t outputs = call.graph()[call.id()].output_count;
  require(scanned > 0 && std::cmp_less_equal(scanned, call.input_count()) && call.input_count() - scanned <= outputs,
          "`num_scan_inputs` does not fit the inputs and outputs");
  const std::size_t states = call.input_count() - scanned;
  const auto list = [&](std::string_view name, std::size_t count) {
    Extents values = call.integers(name, Extents(count, 0));
    require(values.size() == count, "a list of axes or directions has the wrong length");
    return values;
  };
  require_arity(call.graph(), call.region("body"), call.input_count(), outputs);
  return {call.region("body"),
          states,
          list("scan_input_axes", scanned),
          list("scan_input_directions", scanned),
          list("scan_output_axes", outputs - states),
          list("scan_output_directions", outputs - states)};
}

}  // namespace regraft::onnx::infer

namespace regraft::onnx::operators {
namespace {

Values branch(Walker& walker, const Call& call, Values& inputs) {
  return walker.run(call.region(as_integer(input_at(inputs, 0)) != 0 ? "then_branch" : "else_branch"), {});
}

/// Moves what follows the carried values to the ends of the stacks.
void stack_rest(Values& outputs, std::vector<Sequence>& stacks) {
  const std::size_t carried = outputs.size() - stacks.size();
  for (std::size_t at = 0; at < stacks.size(); ++at) stacks[at].push_back(as_tensor(outputs[carried + at]));
  outputs.resize(carried);
}

Values loop(Walker& walker, const Call& call, Values& inputs) {
  const ir::Graph& graph = call.graph();
  const ir::RegionId body = infer::loop_body(call);
  const auto rank_of = [&](std::size_t input) {
    const ir::ShapeId shape = graph.type(graph[body].inputs[input]).shape;
    return ir::Shapes::is_ranked(shape) ? graph.shapes().dims(shape).size() : 0;
  };
  inputs.resize(graph[body].inputs.size());
  const std::int64_t limit = call.has(0) ? as_integer(inputs[0]) : INT64_MAX;
  bool goes_on = !call.has(1) || as_integer(inputs[1]) != 0;
  Values carried(inputs.begin() + 2, inputs.end());
  std::vector<Sequence> stacks(graph[call.id()].output_count - carried.size());
  for (std::int64_t iteration = 0; goes_on && iteration < limit; ++iteration) {
    carried.insert(carried.begin(), {scalar_tensor(ElementType::i64, iteration, rank_of(0)),
                                     scalar_tensor(ElementType::boolean, 1, rank_of(1))});
    carried = walker.run(body, std::move(carried));
    goes_on = as_integer(carried.front()) != 0;
    require(goes_on || call.has(1) || iteration + 1 == limit, Error::Kind::runtimes_differ,
            "ONNX Runtime heeds the body's condition when the loop has none, and the specification does not");
    carried.erase(carried.begin());
    stack_rest(carried, stacks);
  }
  for (Sequence& stack : stacks) carried.emplace_back(join(std::move(stack), 0, true));
  return carried;
}

Values scan(Walker& walker, const Call& call, Values& inputs) {
  require(call.since() >= 9, Error::Kind::not_implemented, "the form of opset 8 is not implemented");
  const infer::ScanParts parts = infer::scan_parts(call);
  std::vector<Sequence> sources;
  for (std::size_t at = 0; at < parts.input_axes.size(); ++at) {
    const Tensor& source = as_tensor(inputs[parts.states + at]);
    const std::size_t axis = infer::normalize_axis(parts.input_axes[at], source.shape().size());
    sources.push_back(split(source, axis, Extents(bounded_count(std::array{source.shape()[axis]}), 1), false));
    require(sources.back().size() == sources.front().size(), "the scanned inputs differ in length");
    if (parts.input_directions[at] != 0) std::ranges::reverse(sources.back());
  }
  Values states(inputs.begin(), inputs.begin() + static_cast<std::ptrdiff_t>(parts.states));
  std::vector<Sequence> stacks(parts.output_axes.size());
  for (std::size_t iteration = 0; iteration < sources.front().size(); ++iteration) {
    for (const Sequence& source : sources) states.emplace_back(source[iteration]);
    states = walker.run(parts.body, std::move(states));
    stack_rest(states, stacks);
  }
  for (std::size_t at = 0; at < stacks.size(); ++at) {
    if (parts.output_directions[at] != 0) std::ranges::reverse(stacks[at]);
    states.emplace_back(join(std::move(stacks[at]), parts.output_axes[at], true));
  }
  return states;
}

Values map_sequence(Walker& walker, const Call& call, Values& inputs) {
  const std::size_t count = first_sequence(inputs).size();
  std::vector<Sequence> results(call.graph()[call.id()].output_count);
  for (std::size_t at = 0; at < count; ++at) {
    Values arguments;
    for (const Value& input : inputs) {
      const auto* sequence = std::get_if<Sequence>(&input);
      require(sequence == nullptr || sequence->size() == count, "the sequences differ in length");
      arguments.push_back(sequence == nullptr ? input : (*sequence)[at]);
    }
    Values outputs = walker.run(call.region("body"), std::move(arguments));
    require(outputs.size() == results.size(), "the body does not fit the outputs");
    stack_rest(outputs, results);
  }
  return {results.begin(), results.end()};
}

}  // namespace

std::vector<Operator> control_family() {
  return {
      {"If", {infer::branch, 0}, nullptr, {}, branch},
      {"Loop", {infer::loop, 0}, nullptr, {}, loop},
      {"Scan",
       {infer::scan, 0},
       nullptr,
       {{9, [](upgrade::Draft&) { throw Error("its batch axis no longer exists"); }}},
       scan},
      {"SequenceMap", {infer::sequence_map, 0}, nullptr, {}, map_sequence},
  };
}

}  // namespace regraft::onnx::operators
