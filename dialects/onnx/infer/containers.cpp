// Sequences and optionals.
#include <array>

#include "dialects/onnx/infer/control.hpp"
#include "dialects/onnx/infer/rules.hpp"

namespace regraft::onnx::infer {
namespace {

/// The sizes that all the tensors in a sequence share. One symbol there may stand for a different size in each.
Dims shared_dims(const Call& call) {
  Dims dims = call.copy_dims(0);
  std::ranges::replace_if(dims, [](Dim dim) { return !dim.is_static(); }, call.undecided());
  return dims;
}

void sequence_empty(Call& call) {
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

void sequence_at(Call& call) {
  call.results()[0] = {.element = call.type(0).element};
  if (call.is_ranked(0)) call.set_shape(shared_dims(call));
}

void split_to_sequence(Call& call) {
  call.results()[0] = {call.type(0).element, Container::sequence};
  if (!call.is_ranked(0)) return;
  Dims dims = call.copy_dims(0);
  const std::size_t axis = call.axis(dims.size());
  dims[axis] = call.has(1) ? call.undecided() : 1;
  if (!call.has(1) && !call.flag("keepdims")) dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis));
  // ONNX Runtime heeds `keepdims` beside a `split` too, and the specification does not.
  if (!call.has(1) || call.flag("keepdims")) call.set_shape(std::move(dims));
}

void concat_from_sequence(Call& call) {
  call.results()[0] = {.element = call.type(0).element};
  if (!call.is_ranked(0)) return;
  Dims dims = shared_dims(call);
  const std::size_t axis = call.axis(dims.size() + (call.flag("new_axis") ? 1 : 0));
  if (call.flag("new_axis")) dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  dims[axis] = call.undecided();
  call.set_shape(std::move(dims));
}

void make_optional(Call& call) {
  call.results()[0] = {call.has(0) ? call.type(0).element : ElementType::unknown, Container::optional};
}

void optional_element(Call& call) {
  // The type of an optional does not say whether it holds a tensor or a sequence.
  const Type& held = call.type(0);
  call.results()[0] = held.container == Container::optional ? Type{held.element, Container::other} : held;
}

template <ElementType kElement>
void scalar_of(Call& call) {
  call.results()[0] = {.element = kElement, .shape = ShapeId::scalar};
}

constexpr auto kRules = std::to_array<Rule>({
    {"ConcatFromSequence", concat_from_sequence, 0},
    {"Optional", make_optional, 0},
    {"OptionalGetElement", optional_element, 0},
    {"OptionalHasElement", scalar_of<ElementType::boolean>, 0},
    {"SequenceAt", sequence_at, 0},
    {"SequenceConstruct", [](Call& call) { set_sequence(call, call.input_count()); }, 0},
    {"SequenceEmpty", sequence_empty, 0},
    {"SequenceErase", [](Call& call) { set_sequence(call, 1); }, 0},
    {"SequenceInsert", [](Call& call) { set_sequence(call, 2); }, 0},
    {"SequenceLength", scalar_of<ElementType::i64>, 0},
    {"SplitToSequence", split_to_sequence, 0},
});

}  // namespace

std::span<const Rule> container_rules() { return kRules; }

}  // namespace regraft::onnx::infer
