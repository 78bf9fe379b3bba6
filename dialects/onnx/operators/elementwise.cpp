// The operators that apply one scalar operation to broadcast inputs.
#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <concepts>
#include <functional>
#include <utility>

#include "dialects/onnx/operators/contents.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include "ir/scalar/operations.hpp"

namespace regraft::onnx::operators {
namespace {

template <Operation kOperation, bool kIsUnary = false>
void infer_elementwise(Call& call) {
  if (call.type(0).contents != ShapeId::none) combine(call, kOperation, kIsUnary);
}

template <Dim (ir::Dimensions::*kOperation)(Dim, Dim)>
Element exact(const Call& call, Dim left, Dim right) {
  return std::invoke(kOperation, call.shapes(), left, right);
}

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

Element equal_sizes(const Call& call, Dim left, Dim right) {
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

void clip_11(Draft& draft) {
  // The old defaults are the limits of f32, and the new ones those of the element type.
  if (draft.graph.type(draft.inputs[0]).element != ElementType::f64) return;
  spell_out(draft, "min", -FLT_MAX);
  spell_out(draft, "max", FLT_MAX);
}

void erf_13(Draft& draft) {
  if (ir::is_integer(draft.graph.type(draft.inputs[0]).element)) throw Error("it no longer takes integers");
}

using std::floating_point;
using std::integral;

/// A comparison gives bytes, and every other operation its wide type.
template <class Result>
using Stored = std::conditional_t<std::is_same_v<Result, bool>, std::uint8_t, Result>;

template <class Result>
Buffer buffer_for(const Extents& shape) {
  return {std::is_same_v<Result, bool> ? ElementType::boolean : kTypeOf<Result>, shape};
}

template <class Operation>
Tensor map(const Tensor& input, Operation operation) {
  Tensor result;
  visit_wide(input.type(), [&]<class T>()
               requires std::invocable<Operation, T>
             {
               using Result = std::invoke_result_t<Operation, T>;
               const Buffer buffer = buffer_for<Result>(input.shape());
               std::ranges::transform(Elements<T>(input), buffer.as<Stored<Result>>().begin(), operation);
               result = buffer.tensor();
             });
  return result;
}

template <class T, class U, class Operation>
Tensor zip_as(const Tensor& left, const Tensor& right, const Extents& shape, Operation operation) {
  using Result = std::invoke_result_t<Operation, T, U>;
  const Elements<T> first(left);
  const Elements<U> second(right);
  const Buffer buffer = buffer_for<Result>(shape);
  for_each_run({StridedView::broadcast(left.shape(), shape), StridedView::broadcast(right.shape(), shape)},
               [&](const Run& run) {
                 const T* x = &first[run.offsets[0]];
                 const U* y = &second[run.offsets[1]];
                 const std::int64_t x_step = run.steps[0];
                 const std::int64_t y_step = run.steps[1];
                 for (auto& result : buffer.as<Stored<Result>>().subspan(run.first, run.length)) {
                   result = operation(*x, *y);
                   x += x_step;
                   y += y_step;
                 }
               });
  return buffer.tensor();
}

template <class Operation>
Tensor zip(const Tensor& left, const Tensor& right, const Extents& shape, Operation operation) {
  Tensor result;
  visit_wide(left.type(), [&]<class T>()
               requires std::invocable<Operation, T, T>
             { result = zip_as<T, T>(left, right, shape, operation); });
  return result;
}

// These name a scalar function as an object, for the types that meet a constraint.
// NOLINTBEGIN(*-macro-usage,*-macro-parentheses)
#define REGRAFT_OPERATION(Constraint, name) [](Constraint auto... x) { return scalar::name(x...); }
#define REGRAFT_ON_ALL(name) REGRAFT_OPERATION(, name)
#define REGRAFT_ON_FLOATS(name) REGRAFT_OPERATION(floating_point, name)
#define REGRAFT_ON_INTEGERS(name) REGRAFT_OPERATION(integral, name)
// NOLINTEND(*-macro-usage,*-macro-parentheses)

template <auto kOperation>
void unary(Step& step) {
  step.give(map(step.input(0), kOperation));
}

template <auto kOperation>
void binary(Step& step) {
  step.give(zip(step.input(0), step.input(1), step.shape(), kOperation));
}

template <auto kOperation>
void with_alpha(Step& step) {
  step.give(map(step.input(0), [alpha = step.real("alpha")](floating_point auto x) { return kOperation(x, alpha); }));
}

/// From left to right.
template <auto kOperation>
Tensor fold(const Step& step) {
  Tensor total = step.input(0);
  for (std::size_t position = 1; position < step.input_count(); ++position) {
    total = zip(total, step.input(position), step.shape(), kOperation);
  }
  return total;
}

template <auto kOperation>
void variadic(Step& step) {
  step.give(fold<kOperation>(step));
}

constexpr auto kAdd = REGRAFT_ON_ALL(add);
constexpr auto kAnd = REGRAFT_ON_INTEGERS(bitwise_and);
constexpr auto kOr = REGRAFT_ON_INTEGERS(bitwise_or);
constexpr auto kXor = REGRAFT_ON_INTEGERS(bitwise_xor);
constexpr auto kMax = REGRAFT_ON_ALL(max);
constexpr auto kMin = REGRAFT_ON_ALL(min);

void mean(Step& step) {
  const std::size_t count = step.input_count();
  step.give(map(fold<kAdd>(step), [&]<floating_point T>(T sum) { return scalar::div(sum, static_cast<T>(count)); }));
}

/// An integer division by 0, or of the lowest value by -1, traps in ONNX Runtime.
template <class Operation>
void divide(Step& step, Operation operation) {
  const double lowest = ir::info(step.element()).lowest;
  step.give(zip(step.input(0), step.input(1), step.shape(), [=]<class T>(T x, T y) {
    if constexpr (integral<T>) {
      require(y != 0, Error::Kind::undefined, "an integer is divided by zero");
      require(!std::cmp_equal(y, -1) || x != static_cast<T>(lowest), Error::Kind::undefined,
              "an integer division overflows");
    }
    return operation(x, y);
  }));
}

void mod(Step& step) {
  if (!step.flag("fmod") && ir::is_float(step.element())) {
    require(step.since() >= 28, "floating-point inputs need `fmod`");
    return binary<[](floating_point auto x, auto y) { return std::copysign(scalar::mod(x, y), y); }>(step);
  }
  if (!step.flag("fmod")) return divide(step, REGRAFT_ON_ALL(mod));
  // ONNX Runtime takes this remainder of integers in floating point.
  for (const std::size_t position : {0, 1}) {
    if (ir::is_integer(step.element())) require_in_range(step.input(position), step.element());
  }
  divide(step, REGRAFT_ON_ALL(fmod));
}

/// A power of an integer is found in floating point, as ONNX Runtime does, and refused if that may have rounded it.
void power(Step& step) {
  const Tensor& base = step.input(0);
  const Tensor& exponent = step.input(1);
  const auto operation = REGRAFT_ON_FLOATS(pow);
  if (base.type() == ElementType::f32 && exponent.type() == ElementType::f32) {
    return step.give(zip_as<float, float>(base, exponent, step.shape(), operation));
  }
  step.give(zip_as<double, double>(base, exponent, step.shape(), operation));
}

void shift(Step& step) {
  const bool is_left = step.text("direction") == "LEFT";
  require(is_left || step.text("direction") == "RIGHT", "`direction` is unknown");
  const int bits = ir::info(step.element()).bits;
  const bool takes_any_amount = step.since() >= 28;
  step.give(zip(step.input(0), step.input(1), step.shape(), [=]<integral T>(T x, T by) {
    if (std::cmp_greater_equal(by, 0) && std::cmp_less(by, bits))
      return is_left ? scalar::shift_left(x, by) : static_cast<T>(x >> by);
    require(takes_any_amount, "a shift is as wide as its type");
    return static_cast<T>(!is_left && std::cmp_less(x, 0) ? -1 : 0);
  }));
}

void clip(Step& step) {
  const ir::ElementInfo& limits = ir::info(step.element());
  const auto bound = [&](std::string_view name, std::size_t position, double fallback) {
    if (step.has(position)) return step.input(position).reshaped({});
    return Tensor::from_numbers(step.element(), {}, std::array{step.since() < 11 ? step.real(name) : fallback});
  };
  const Tensor low = bound("min", 1, limits.lowest);
  const Tensor high = bound("max", 2, limits.largest);
  require(!std::isnan(low.number(0)) && !std::isnan(high.number(0)), Error::Kind::runtimes_differ, "a bound is NaN");
  step.give(zip(zip(step.input(0), low, step.shape(), kMax), high, step.shape(), kMin));
}

void equal(Step& step) {
  if (step.input(0).type() != ElementType::string) return binary<REGRAFT_ON_ALL(equal)>(step);
  const StridedView left = StridedView::broadcast(step.input_shape(0), step.shape());
  const StridedView right = StridedView::broadcast(step.input_shape(1), step.shape());
  std::vector<std::uint8_t> results(step.size());
  for (std::int64_t at = 0; at < step.size(); ++at) {
    results[at] = step.input(0).strings()[left.locate(at)] == step.input(1).strings()[right.locate(at)] ? 1 : 0;
  }
  step.give(std::move(results));
}

void prelu(Step& step) {
  require(step.shape() == step.input_shape(0), "the slope does not broadcast to the input");
  step.give(zip(step.input(0), broadcast(unpacked(step.input(1)), step.shape()), step.shape(), REGRAFT_ON_ALL(prelu)));
}

void error_function(Step& step) {
  step.give(map(step.input(0), [](floating_point auto x) {
    require(!scalar::is_nan(x), Error::Kind::runtimes_differ, "ONNX Runtime gives 1 for NaN");
    return scalar::erf(x);
  }));
}

void gelu(Step& step) {
  if (step.text("approximate") == "tanh") return unary<REGRAFT_ON_FLOATS(gelu_tanh)>(step);
  unary<REGRAFT_ON_FLOATS(gelu)>(step);
}

void selu(Step& step) {
  step.give(map(step.input(0), [alpha = step.real("alpha"), gamma = step.real("gamma")](floating_point auto x) {
    return scalar::selu(x, alpha, gamma);
  }));
}

void hard_sigmoid(Step& step) {
  step.give(map(step.input(0), [alpha = step.real("alpha"), beta = step.real("beta")](floating_point auto x) {
    return scalar::hard_sigmoid(x, alpha, beta);
  }));
}

void shrink(Step& step) {
  step.give(map(step.input(0), [bias = step.real("bias"), lambd = step.real("lambd")](floating_point auto x) {
    return scalar::shrink(x, bias, lambd);
  }));
}

void is_inf(Step& step) {
  step.give(map(step.input(0), [negative = step.flag("detect_negative"), positive = step.flag("detect_positive")](
                                   floating_point auto x) { return scalar::is_inf(x, negative, positive); }));
}

}  // namespace

std::vector<Operator> elementwise_family() {
  return {
      {"Abs", {infer_elementwise<absolute, true>, 0}, unary<REGRAFT_ON_ALL(abs)>},
      {"Acos", {}, unary<REGRAFT_ON_FLOATS(acos)>},
      {"Acosh", {}, unary<REGRAFT_ON_FLOATS(acosh)>},
      {"Add", {infer_elementwise<exact<&ir::Dimensions::add>>, 0}, binary<kAdd>},
      {"And", {infer_elementwise<exact<&ir::Dimensions::minimum>>, 0}, binary<kAnd>},
      {"Asin", {}, unary<REGRAFT_ON_FLOATS(asin)>},
      {"Asinh", {}, unary<REGRAFT_ON_FLOATS(asinh)>},
      {"Atan", {}, unary<REGRAFT_ON_FLOATS(atan)>},
      {"Atanh", {}, unary<REGRAFT_ON_FLOATS(atanh)>},
      {"BitShift", {}, shift},
      {"BitwiseAnd", {}, binary<kAnd>},
      {"BitwiseNot", {}, unary<REGRAFT_ON_INTEGERS(bitwise_not)>},
      {"BitwiseOr", {}, binary<kOr>},
      {"BitwiseXor", {}, binary<kXor>},
      {"Ceil", {}, unary<REGRAFT_ON_FLOATS(ceil)>},
      {"Celu", {}, with_alpha<REGRAFT_ON_FLOATS(celu)>},
      {"Clip", {}, clip, {{11, clip_11}}},
      {"Cos", {}, unary<REGRAFT_ON_FLOATS(cos)>},
      {"Cosh", {}, unary<REGRAFT_ON_FLOATS(cosh)>},
      {"Div", {infer_elementwise<quotient>, 0}, [](Step& step) { divide(step, REGRAFT_ON_ALL(div)); }},
      {"Elu", {}, with_alpha<REGRAFT_ON_FLOATS(elu)>},
      {"Equal", {infer_elementwise<equal_sizes>, 0}, equal},
      {"Erf", {}, error_function, {{13, erf_13}}},
      {"Exp", {}, unary<REGRAFT_ON_FLOATS(exp)>},
      {"Expm1", {}, unary<[](floating_point auto x) { return std::expm1(x); }>},
      {"Floor", {}, unary<REGRAFT_ON_FLOATS(floor)>},
      {"Gelu", {}, gelu},
      {"Greater", {infer_elementwise<greater>, 0}, binary<REGRAFT_ON_ALL(greater)>},
      {"GreaterOrEqual", {infer_elementwise<at_least>, 0}, binary<REGRAFT_ON_ALL(greater_or_equal)>},
      {"HardSigmoid", {}, hard_sigmoid},
      {"HardSwish", {}, unary<REGRAFT_ON_FLOATS(hard_swish)>},
      {"IsInf", {}, is_inf},
      {"IsNaN", {}, unary<REGRAFT_ON_FLOATS(is_nan)>},
      {"LeakyRelu", {}, with_alpha<REGRAFT_ON_FLOATS(leaky_relu)>},
      {"Less", {infer_elementwise<less>, 0}, binary<REGRAFT_ON_ALL(less)>},
      {"LessOrEqual", {infer_elementwise<at_most>, 0}, binary<REGRAFT_ON_ALL(less_or_equal)>},
      {"Log", {}, unary<REGRAFT_ON_FLOATS(log)>},
      {"Log1p", {}, unary<[](floating_point auto x) { return std::log1p(x); }>},
      {"Max", {infer_elementwise<exact<&ir::Dimensions::maximum>>, 0}, variadic<kMax>},
      {"Mean", {}, mean},
      {"Min", {infer_elementwise<exact<&ir::Dimensions::minimum>>, 0}, variadic<kMin>},
      {"Mish", {}, unary<REGRAFT_ON_FLOATS(mish)>},
      {"Mod", {infer_elementwise<remainder>, 0}, mod},
      {"Mul", {infer_elementwise<exact<&ir::Dimensions::multiply>>, 0}, binary<REGRAFT_ON_ALL(mul)>},
      {"Neg", {infer_elementwise<negate, true>, 0}, unary<REGRAFT_ON_ALL(neg)>},
      {"Not",
       {infer_elementwise<logical_not, true>, 0},
       unary<[](integral auto x) { return scalar::logical_not(x != 0); }>},
      {"Or", {infer_elementwise<exact<&ir::Dimensions::maximum>>, 0}, binary<kOr>},
      {"PRelu", {}, prelu},
      {"Pow", {}, power},
      {"Reciprocal", {}, unary<REGRAFT_ON_FLOATS(reciprocal)>},
      {"Relu", {infer_elementwise<relu, true>, 0}, unary<REGRAFT_ON_ALL(relu)>},
      {"Round", {}, unary<REGRAFT_ON_FLOATS(round)>},
      {"Selu", {}, selu},
      {"Shrink", {}, shrink},
      {"Sigmoid", {}, unary<REGRAFT_ON_FLOATS(sigmoid)>},
      {"Sign", {}, unary<REGRAFT_ON_ALL(sign)>},
      {"Sin", {}, unary<REGRAFT_ON_FLOATS(sin)>},
      {"Sinh", {}, unary<REGRAFT_ON_FLOATS(sinh)>},
      {"Softplus", {}, unary<REGRAFT_ON_FLOATS(softplus)>},
      {"Softsign", {}, unary<REGRAFT_ON_FLOATS(softsign)>},
      {"Sqrt", {}, unary<REGRAFT_ON_FLOATS(sqrt)>},
      {"Sub", {infer_elementwise<exact<&ir::Dimensions::subtract>>, 0}, binary<REGRAFT_ON_ALL(sub)>},
      {"Sum", {}, variadic<kAdd>},
      {"Swish", {}, with_alpha<REGRAFT_ON_FLOATS(swish)>},
      {"Tan", {}, unary<REGRAFT_ON_FLOATS(tan)>},
      {"Tanh", {}, unary<REGRAFT_ON_FLOATS(tanh)>},
      {"ThresholdedRelu", {}, with_alpha<REGRAFT_ON_FLOATS(thresholded_relu)>},
      {"Xor", {}, binary<kXor>},
  };
}

}  // namespace regraft::onnx::operators
