// Follows the elements of small integer tensors from Shape through elementwise operators.
#include <array>
#include <cmath>
#include <functional>

#include "dialects/onnx/infer/rules.hpp"
#include "dialects/onnx/infer/views.hpp"

namespace regraft::onnx::infer {
namespace {

/// Nothing if it is unknown.
using Element = std::optional<Dim>;

/// What an exact integer becomes in a type of limited width.
Element narrowed(const Shapes& shapes, Dim value, ElementType type) {
  const ir::ElementInfo& info = ir::info(type);
  if (type == ElementType::boolean) {
    return value == 0 ? Element(0) : shapes.proved_different(value, 0) ? Element(1) : std::nullopt;
  }
  if (!value.is_static() && !shapes.is_modest(value)) return std::nullopt;
  if (info.bits == 64) return info.lowest < 0 || shapes.proved_at_most(0, value) ? Element(value) : std::nullopt;
  const auto lowest = static_cast<std::int64_t>(info.lowest);
  const auto largest = static_cast<std::int64_t>(info.largest);
  if (!value.is_static()) {
    const ir::Bounds bounds = shapes.bounds(value);
    return bounds.low >= lowest && bounds.high <= largest ? Element(value) : std::nullopt;
  }
  const std::int64_t span = largest - lowest + 1;
  const std::int64_t low_bits = value.value() & (span - 1);
  return low_bits > largest ? low_bits - span : low_bits;
}

/// The elements of the first `count` inputs, each broadcast to the result. Empty if they cannot be followed.
std::vector<Dims> operands(const Call& call, std::size_t count) {
  std::vector<Dims> all;
  if (!call.can_hold_contents()) return all;
  for (std::size_t position = 0; position < count; ++position) {
    if (!call.elements(position)) return {};
    all.push_back(rearranged(call, position, broadcast_layout(call, position)));
  }
  return all;
}

void set_narrowed(Call& call, std::span<const Element> elements) {
  Dims contents;
  for (Element element : elements) {
    if (element) element = narrowed(call.shapes(), *element, call.results()[0].element);
    contents.push_back(element ? *element : call.unknown_element(contents.size()));
  }
  call.set_contents(contents);
}

using Operation = Element (*)(const Call&, Dim, Dim);

/// Folds the inputs from left to right. With one input, `operation` must ignore its second argument.
void combine(Call& call, Operation operation, bool is_unary) {
  const std::vector<Dims> inputs = operands(call, is_unary ? 1 : call.input_count());
  if (inputs.empty()) return;
  std::vector<Element> results(inputs.front().begin(), inputs.front().end());
  for (const Dims& input : std::span(inputs).subspan(is_unary ? 0 : 1)) {
    for (std::size_t at = 0; at < results.size(); ++at) {
      Element& result = results[at];
      const bool is_known = result && !call.is_undecided(*result) && !call.is_undecided(input[at]);
      result = is_known ? operation(call, *result, input[at]) : std::nullopt;
    }
  }
  set_narrowed(call, results);
}

template <Operation kOperation, bool kIsUnary = false>
void elementwise(Call& call) {
  if (call.type(0).contents != ShapeId::none) combine(call, kOperation, kIsUnary);
}

template <Dim (ir::Dimensions::*kOperation)(Dim, Dim)>
Element exact(const Call& call, Dim left, Dim right) {
  return std::invoke(kOperation, call.shapes(), left, right);
}

Element same(const Call& /*call*/, Dim value, Dim /*unused*/) { return value; }
Element negate(const Call& call, Dim value, Dim /*unused*/) { return call.shapes().subtract(0, value); }
Element logical_not(const Call& call, Dim value, Dim /*unused*/) { return call.shapes().subtract(1, value); }
Element relu(const Call& call, Dim value, Dim /*unused*/) { return call.shapes().maximum(value, 0); }
Element absolute(const Call& call, Dim value, Dim /*unused*/) {
  return call.shapes().maximum(value, call.shapes().subtract(0, value));
}

/// Div rounds toward zero.
Element quotient(const Call& call, Dim left, Dim right) {
  Shapes& shapes = call.shapes();
  if (right == 0 || (right == -1 && (left == INT64_MIN || left == INT32_MIN))) return std::nullopt;
  if (left.is_static() && right.is_static()) return left.value() / right.value();
  return shapes.proved_at_most(0, right) ? shapes.divide_toward_zero(left, right) : shapes.divide_exactly(left, right);
}

Element remainder(const Call& call, Dim left, Dim right) {
  Shapes& shapes = call.shapes();
  // Under `fmod`, ONNX Runtime computes in floating point.
  if (call.flag("fmod") && !(shapes.is_modest(left) && shapes.is_modest(right))) return std::nullopt;
  const Element whole = call.flag("fmod") ? quotient(call, left, right) : shapes.divide(left, right);
  return whole ? Element(shapes.subtract(left, shapes.multiply(*whole, right))) : std::nullopt;
}

Element decided(bool is_true, bool is_false) { return is_true ? Element(1) : is_false ? Element(0) : std::nullopt; }

Element equal(const Call& call, Dim left, Dim right) {
  return decided(left == right, call.shapes().proved_different(left, right));
}
Element less(const Call& call, Dim first, Dim second) {
  return decided(call.shapes().proved_less(first, second), call.shapes().proved_at_most(second, first));
}
Element at_most(const Call& call, Dim first, Dim second) {
  return decided(call.shapes().proved_at_most(first, second), call.shapes().proved_less(second, first));
}
Element greater(const Call& call, Dim left, Dim right) { return less(call, right, left); }
Element at_least(const Call& call, Dim left, Dim right) { return at_most(call, right, left); }

/// Exporters write the integer bounds of a Range as casts of floats.
void cast_whole_numbers(Call& call, const Tensor& constant) {
  const ir::ElementInfo& target = ir::info(call.results()[0].element);
  std::vector<Element> elements(constant.size());
  for (std::int64_t at = 0; at < constant.size(); ++at) {
    const double value = constant.number(at);
    if (value == std::trunc(value) && value >= target.lowest && value <= target.largest && std::abs(value) < 0x1p53) {
      elements[at] = constant.integer(at);
    }
  }
  set_narrowed(call, elements);
}

void cast(Call& call) {
  if (call.type(0).contents != ShapeId::none) return combine(call, same, true);
  const Tensor* constant = call.constant(0);
  if (constant != nullptr && ir::is_float(constant->type()) && call.can_hold_contents()) {
    cast_whole_numbers(call, *constant);
  }
}

void cast_like(Call& call) {
  call.results()[0] = {.element = call.type(1).element, .shape = call.type(0).shape};
  cast(call);
}

void where(Call& call) {
  if (call.type(0).contents == ShapeId::none) return;
  std::vector<Dims> inputs = operands(call, 3);
  if (inputs.empty()) return;
  Dims& chosen = inputs[1];
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    if (inputs[0][at] == 0) chosen[at] = inputs[2][at];
    if (inputs[0][at] != 1 && chosen[at] != inputs[2][at]) chosen[at] = call.unknown_element(at);
  }
  call.set_contents(chosen);
}

void shape(Call& call) {
  call.set_element(ElementType::i64);
  if (!call.is_ranked(0)) return call.set_rank(1);
  const std::span<const Dim> dims = call.dims(0);
  const auto rank = std::ssize(dims);
  const auto bound = [&](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const std::int64_t start = bound(call.integer("start", 0));
  const std::int64_t length = std::max<std::int64_t>(bound(call.integer("end", rank)) - start, 0);
  call.set_shape({length});
  call.set_contents(dims.subspan(start, length));
}

void size(Call& call) {
  call.results()[0] = {.element = ElementType::i64, .shape = ShapeId::scalar};
  if (call.is_ranked(0)) call.set_contents(std::array{call.shapes().product(call.dims(0))});
}

using ir::Dimensions;

constexpr auto kRules = std::to_array<Rule>({
    {"Abs", elementwise<absolute, true>, 0},
    {"Add", elementwise<exact<&Dimensions::add>>, 0},
    {"And", elementwise<exact<&Dimensions::minimum>>, 0},
    {"Cast", cast, 0},
    {"CastLike", cast_like, 0},
    {"Div", elementwise<quotient>, 0},
    {"Equal", elementwise<equal>, 0},
    {"Greater", elementwise<greater>, 0},
    {"GreaterOrEqual", elementwise<at_least>, 0},
    {"Less", elementwise<less>, 0},
    {"LessOrEqual", elementwise<at_most>, 0},
    {"Max", elementwise<exact<&Dimensions::maximum>>, 0},
    {"Min", elementwise<exact<&Dimensions::minimum>>, 0},
    {"Mod", elementwise<remainder>, 0},
    {"Mul", elementwise<exact<&Dimensions::multiply>>, 0},
    {"Neg", elementwise<negate, true>, 0},
    {"Not", elementwise<logical_not, true>, 0},
    {"Or", elementwise<exact<&Dimensions::maximum>>, 0},
    {"Relu", elementwise<relu, true>, 0},
    {"Shape", shape, 0},
    {"Size", size, 0},
    {"Sub", elementwise<exact<&Dimensions::subtract>>, 0},
    {"Where", where, 0},
});

}  // namespace

std::span<const Rule> contents_rules() { return kRules; }

}  // namespace regraft::onnx::infer
