// The operators on subgraphs, sequences and optionals.
#include "dialects/onnx/infer/control.hpp"

#include <array>

#include "dialects/onnx/eval/interpreter.hpp"

namespace regraft::eval {
namespace {

using infer::Call;

const Value& input_at(const Values& inputs, std::size_t position) {
  require(position < inputs.size(), "an input is missing");
  return inputs[position];
}

std::int64_t as_integer(const Value& value) { return as_tensor(value).reshaped({}).integer(0); }

Sequence& first_sequence(Values& inputs) {
  require(std::holds_alternative<Sequence>(input_at(inputs, 0)), "its first input must be a sequence");
  return std::get<Sequence>(inputs[0]);
}

Sequence take_sequence(Values& inputs) { return std::move(first_sequence(inputs)); }

Tensor scalar_tensor(ElementType type, std::int64_t value, std::size_t rank = 0) {
  return Tensor::from_integers(type, Extents(rank, 1), std::array{value});
}

/// Along an axis that they have, or a new one.
Tensor join(Sequence parts, std::int64_t axis, bool is_new) {
  require(!parts.empty(), "the shape of an empty result is undefined");
  const ElementType type = parts.front().type();
  Cells cells;
  std::size_t joined = 0;
  for (Tensor& part : parts) {
    require(part.type() == type, "the tensors to join differ in type");
    Extents shape = part.shape();
    joined = infer::normalize_axis(axis, shape.size() + (is_new ? 1 : 0));
    if (is_new) shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(joined), 1);
    part = cells.encode(part).reshaped(shape);
  }
  require(joined < parts.front().shape().size(), "the tensors to join differ in rank");
  return cells.decode(concatenate(parts, joined), type);
}

Sequence split(const Tensor& tensor, std::size_t axis, const Extents& lengths, bool keeps_axis) {
  Cells cells;
  const Tensor whole = cells.encode(tensor);
  Sequence parts;
  std::int64_t start = 0;
  for (const std::int64_t length : lengths) {
    require(length >= 0 && length <= whole.shape()[axis] - start, "the parts do not add up to the whole");
    const Tensor part = read(whole, Layout::dense(whole.shape()).cut(axis, start, length));
    Extents shape = part.shape();
    if (!keeps_axis) shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
    parts.push_back(cells.decode(part, tensor.type()).reshaped(shape));
    start += length;
  }
  require(start == whole.shape()[axis], "the parts do not add up to the whole");
  return parts;
}

Values branch(Interpreter& interpreter, const Call& call, Values& inputs) {
  return interpreter.run(call.region(as_integer(input_at(inputs, 0)) != 0 ? "then_branch" : "else_branch"), {});
}

/// Moves what follows the carried values to the ends of the stacks.
void stack_rest(Values& outputs, std::vector<Sequence>& stacks) {
  const std::size_t carried = outputs.size() - stacks.size();
  for (std::size_t at = 0; at < stacks.size(); ++at) stacks[at].push_back(as_tensor(outputs[carried + at]));
  outputs.resize(carried);
}

Values loop(Interpreter& interpreter, const Call& call, Values& inputs) {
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
    carried = interpreter.run(body, std::move(carried));
    goes_on = as_integer(carried.front()) != 0;
    require(goes_on || call.has(1) || iteration + 1 == limit, Error::Kind::runtimes_differ,
            "ONNX Runtime heeds the body's condition when the loop has none, and the specification does not");
    carried.erase(carried.begin());
    stack_rest(carried, stacks);
  }
  for (Sequence& stack : stacks) carried.emplace_back(join(std::move(stack), 0, true));
  return carried;
}

Values scan(Interpreter& interpreter, const Call& call, Values& inputs) {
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
    states = interpreter.run(parts.body, std::move(states));
    stack_rest(states, stacks);
  }
  for (std::size_t at = 0; at < stacks.size(); ++at) {
    if (parts.output_directions[at] != 0) std::ranges::reverse(stacks[at]);
    states.emplace_back(join(std::move(stacks[at]), parts.output_axes[at], true));
  }
  return states;
}

Values map_sequence(Interpreter& interpreter, const Call& call, Values& inputs) {
  const std::size_t count = first_sequence(inputs).size();
  std::vector<Sequence> results(call.graph()[call.id()].output_count);
  for (std::size_t at = 0; at < count; ++at) {
    Values arguments;
    for (const Value& input : inputs) {
      const auto* sequence = std::get_if<Sequence>(&input);
      require(sequence == nullptr || sequence->size() == count, "the sequences differ in length");
      arguments.push_back(sequence == nullptr ? input : (*sequence)[at]);
    }
    Values outputs = interpreter.run(call.region("body"), std::move(arguments));
    require(outputs.size() == results.size(), "the body does not fit the outputs");
    stack_rest(outputs, results);
  }
  return {results.begin(), results.end()};
}

Value construct(const Call& /*call*/, Values& inputs) {
  Sequence sequence;
  for (const Value& input : inputs) sequence.push_back(as_tensor(input));
  return sequence;
}

Value insert(const Call& call, Values& inputs) {
  Sequence sequence = take_sequence(inputs);
  const std::int64_t position = call.has(2) ? as_integer(inputs[2]) : std::ssize(sequence);
  const std::int64_t at = position == std::ssize(sequence) ? position : normalize_index(position, std::ssize(sequence));
  sequence.insert(sequence.begin() + at, as_tensor(input_at(inputs, 1)));
  return sequence;
}

Value erase(const Call& call, Values& inputs) {
  Sequence sequence = take_sequence(inputs);
  sequence.erase(sequence.begin() + normalize_index(call.has(1) ? as_integer(inputs[1]) : -1, std::ssize(sequence)));
  return sequence;
}

Value element_at(const Call& /*call*/, Values& inputs) {
  const Sequence sequence = take_sequence(inputs);
  return sequence[normalize_index(as_integer(input_at(inputs, 1)), std::ssize(sequence))];
}

Value length(const Call& /*call*/, Values& inputs) {
  return scalar_tensor(ElementType::i64, std::ssize(take_sequence(inputs)));
}

Value split_to_sequence(const Call& call, Values& inputs) {
  const Tensor& whole = as_tensor(input_at(inputs, 0));
  const std::size_t axis = call.axis(whole.shape().size());
  require(!call.has(1) || call.flag("keepdims"), Error::Kind::runtimes_differ,
          "the specification and ONNX Runtime differ on `keepdims` beside `split`");
  if (call.has(1) && !as_tensor(inputs[1]).shape().empty())
    return split(whole, axis, as_tensor(inputs[1]).integers(), true);
  const std::int64_t size = bounded_count(std::array{whole.shape()[axis]});
  const std::int64_t each = call.has(1) ? as_integer(inputs[1]) : 1;
  require(each > 0, "`split` must be positive");
  Extents lengths(size / each, each);
  if (size % each != 0) lengths.push_back(size % each);
  return split(whole, axis, lengths, call.flag("keepdims"));
}

Value concat_from_sequence(const Call& call, Values& inputs) {
  return join(take_sequence(inputs), call.integer("axis"), call.flag("new_axis"));
}

Value pass_on(const Call& /*call*/, Values& inputs) { return inputs.empty() ? Value{} : inputs[0]; }

Value has_element(const Call& call, Values& inputs) {
  return scalar_tensor(ElementType::boolean, std::holds_alternative<std::monostate>(pass_on(call, inputs)) ? 0 : 1);
}

Value get_element(const Call& /*call*/, Values& inputs) {
  require(!std::holds_alternative<std::monostate>(input_at(inputs, 0)), "the optional is empty");
  return inputs[0];
}

template <Value (*kFunction)(const Call&, Values&)>
Values single(Interpreter& /*interpreter*/, const Call& call, Values& inputs) {
  Values results;
  results.push_back(kFunction(call, inputs));
  return results;
}

using Entry = std::pair<std::string_view, Control>;

constexpr auto kControls = std::to_array<Entry>({
    {"ConcatFromSequence", single<concat_from_sequence>},
    {"Identity", single<pass_on>},
    {"If", branch},
    {"Loop", loop},
    {"Optional", single<pass_on>},
    {"OptionalGetElement", single<get_element>},
    {"OptionalHasElement", single<has_element>},
    {"Scan", scan},
    {"SequenceAt", single<element_at>},
    {"SequenceConstruct", single<construct>},
    {"SequenceEmpty", single<construct>},
    {"SequenceErase", single<erase>},
    {"SequenceInsert", single<insert>},
    {"SequenceLength", single<length>},
    {"SequenceMap", map_sequence},
    {"SplitToSequence", single<split_to_sequence>},
});

}  // namespace

Control find_control(std::string_view name) {
  const auto* found = std::ranges::find(kControls, name, &Entry::first);
  return found == kControls.end() ? nullptr : found->second;
}

}  // namespace regraft::eval
