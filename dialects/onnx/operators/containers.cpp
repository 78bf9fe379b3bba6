// Sequences and optionals.
#include "dialects/onnx/operators/containers.hpp"

#include <array>

#include "dialects/onnx/operators/control.hpp"
#include "dialects/onnx/operators/operator.hpp"

namespace regraft::onnx::operators {
namespace {

/// The sizes that all the tensors in a sequence share. One symbol there may stand for a different size in each.
Dims shared_dims(const Call& call) {
  Dims dims = call.copy_dims(0);
  std::ranges::replace_if(dims, [](Dim dim) { return !dim.is_static(); }, call.undecided());
  return dims;
}

void infer_sequence_empty(Call& call) {
  call.results()[0] = {call.element_type("dtype", ElementType::f32), Container::sequence};
}

/// Holds the tensors of the first `count` inputs.
void set_sequence(Call& call, std::size_t count) {
  Type joined = call.type(0);
  for (std::size_t position = 1; position < count; ++position) {
    joined = either(call.shapes(), joined, call.type(position), call.graph().output(call.id()));
  }
  call.results()[0] = {joined.element, Container::sequence, joined.shape};
}

void infer_sequence_at(Call& call) {
  call.results()[0] = {.element = call.type(0).element};
  if (call.is_ranked(0)) call.set_shape(shared_dims(call));
}

void infer_split_to_sequence(Call& call) {
  call.results()[0] = {call.type(0).element, Container::sequence};
  if (!call.is_ranked(0)) return;
  Dims dims = call.copy_dims(0);
  const std::size_t axis = call.axis(dims.size());
  dims[axis] = call.has(1) ? call.undecided() : 1;
  if (!call.has(1) && !call.flag("keepdims")) dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis));
  // ONNX Runtime heeds `keepdims` beside a `split` too, and the specification does not.
  if (!call.has(1) || call.flag("keepdims")) call.set_shape(std::move(dims));
}

void infer_concat_from_sequence(Call& call) {
  call.results()[0] = {.element = call.type(0).element};
  if (!call.is_ranked(0)) return;
  Dims dims = shared_dims(call);
  const std::size_t axis = call.axis(dims.size() + (call.flag("new_axis") ? 1 : 0));
  if (call.flag("new_axis")) dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  dims[axis] = call.undecided();
  call.set_shape(std::move(dims));
}

void infer_make_optional(Call& call) {
  call.results()[0] = {call.has(0) ? call.type(0).element : ElementType::unknown, Container::optional};
}

void infer_optional_element(Call& call) {
  // The type of an optional does not say whether it holds a tensor or a sequence.
  const Type& held = call.type(0);
  call.results()[0] = held.container == Container::optional ? Type{held.element, Container::other} : held;
}

template <ElementType kElement>
void infer_scalar_of(Call& call) {
  call.results()[0] = {.element = kElement, .shape = ShapeId::scalar};
}

void infer_identity(Call& call) { call.results()[0] = call.type(0); }

Sequence take_sequence(Values& inputs) { return std::move(first_sequence(inputs)); }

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
Values single(Walker& /*walker*/, const Call& call, Values& inputs) {
  Values results;
  results.push_back(kFunction(call, inputs));
  return results;
}

}  // namespace

const Value& input_at(const Values& inputs, std::size_t position) {
  require(position < inputs.size(), "an input is missing");
  return inputs[position];
}

std::int64_t as_integer(const Value& value) { return as_tensor(value).reshaped({}).integer(0); }

Sequence& first_sequence(Values& inputs) {
  require(std::holds_alternative<Sequence>(input_at(inputs, 0)), "its first input must be a sequence");
  return std::get<Sequence>(inputs[0]);
}

Tensor scalar_tensor(ElementType type, std::int64_t value, std::size_t rank) {
  return Tensor::from_integers(type, Extents(rank, 1), std::array{value});
}

Tensor join(Sequence parts, std::int64_t axis, bool is_new) {
  require(!parts.empty(), "the shape of an empty result is undefined");
  const ElementType type = parts.front().type();
  Cells cells;
  std::size_t joined = 0;
  for (Tensor& part : parts) {
    require(part.type() == type, "the tensors to join differ in type");
    Extents shape = part.shape();
    joined = normalize_axis(axis, shape.size() + (is_new ? 1 : 0));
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
    const Tensor part = read(whole, StridedView::dense(whole.shape()).cut(axis, start, length));
    Extents shape = part.shape();
    if (!keeps_axis) shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
    parts.push_back(cells.decode(part, tensor.type()).reshaped(shape));
    start += length;
  }
  require(start == whole.shape()[axis], "the parts do not add up to the whole");
  return parts;
}

std::vector<Operator> containers_family() {
  return {
      {"ConcatFromSequence", {infer_concat_from_sequence, 0}, nullptr, {}, single<concat_from_sequence>},
      {"Identity", {infer_identity, 0}, [](Step& step) { step.give(step.input(0)); }, {}, single<pass_on>},
      {"Optional", {infer_make_optional, 0}, nullptr, {}, single<pass_on>},
      {"OptionalGetElement", {infer_optional_element, 0}, nullptr, {}, single<get_element>},
      {"OptionalHasElement", {infer_scalar_of<ElementType::boolean>, 0}, nullptr, {}, single<has_element>},
      {"SequenceAt", {infer_sequence_at, 0}, nullptr, {}, single<element_at>},
      {"SequenceConstruct",
       {[](Call& call) { set_sequence(call, call.input_count()); }, 0},
       nullptr,
       {},
       single<construct>},
      {"SequenceEmpty", {infer_sequence_empty, 0}, nullptr, {}, single<construct>},
      {"SequenceErase", {[](Call& call) { set_sequence(call, 1); }, 0}, nullptr, {}, single<erase>},
      {"SequenceInsert", {[](Call& call) { set_sequence(call, 2); }, 0}, nullptr, {}, single<insert>},
      {"SequenceLength", {infer_scalar_of<ElementType::i64>, 0}, nullptr, {}, single<length>},
      {"SplitToSequence", {infer_split_to_sequence, 0}, nullptr, {}, single<split_to_sequence>},
  };
}

}  // namespace regraft::onnx::operators
