// Casts and quantisation.
#include "dialects/onnx/operators/conversions.hpp"

#include <cmath>
#include <functional>

#include "dialects/onnx/operators/contents.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include "ir/scalar/operations.hpp"

namespace regraft::onnx::operators {
namespace {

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

void infer_cast(Call& call) {
  if (call.type(0).contents != ShapeId::none) return combine(call, same, true);
  const Tensor* constant = call.constant(0);
  if (constant != nullptr && ir::is_float(constant->type()) && call.can_hold_contents()) {
    cast_whole_numbers(call, *constant);
  }
}

void infer_cast_like(Call& call) {
  call.results()[0] = {.element = call.type(1).element, .shape = call.type(0).shape};
  infer_cast(call);
}

/// With one scale for the whole tensor, the axis is ignored.
void on_grid(Call& call) {
  const auto is_several = [](Dim size) { return size.is_static() && size != 1; };
  if (!call.is_ranked(1) || std::ranges::none_of(call.dims(1), is_several)) return like_input(call);
  along_axis(call);
  if (!call.is_ranked(0) || call.rank(1) != 1 || call.integer("block_size", 0) > 0) return;
  const Dim size = call.dims(0)[call.axis(call.rank(0))];
  require(!size.is_static() || size == call.dims(1)[0], "the scales do not fit their axis");
}

void infer_quantize(Call& call) {
  call.set_element(call.has(2) ? call.type(2).element : call.element_type("output_dtype", ElementType::u8));
  on_grid(call);
}

void infer_dequantize(Call& call) {
  call.set_element(call.element_type("output_dtype", call.type(1).element));
  on_grid(call);
}

void infer_dynamic_quantize(Call& call) {
  for (Type& result : call.results()) result.shape = ShapeId::scalar;
  like_input(call);
}

void infer_bit_cast(Call& call) {
  like_input(call);
  call.set_element(call.element_type("to", ElementType::unknown));
}

bool has_where(const ir::Graph& graph) {
  return std::ranges::any_of(
      std::views::iota(0U, static_cast<std::uint32_t>(graph.kind_count())), [&](std::uint32_t at) {
        return graph[ir::KindId{at}].qualified_spelling() == "Where" && graph.operator_count(ir::KindId{at}) > 0;
      });
}

/// T5 casts the logarithm of 0 to an integer, and then discards it with a Where.
Values cast_for_where(Walker& walker, const Call& call, Values& inputs) {
  try {
    return walker.evaluate(call.id(), inputs);
  } catch (const Refusal& refusal) {
    const ElementType target = call.graph().type(call.graph().output(call.id())).element;
    if (refusal.kind() != Error::Kind::unrepresentable || !ir::is_integer(target) || !has_where(call.graph())) throw;
    return walker.evaluate(call.id(), {replace_out_of_range(as_tensor(inputs[0]), target, walker.stand_in(refusal))});
  }
}

template <class Test>
bool all_values(const Tensor& tensor, Test test) {
  return std::ranges::all_of(Reals(tensor), test);
}

void require_settled_cast(const Step& step, const Tensor& input, ElementType type, bool saturate) {
  const ir::ElementInfo& target = ir::info(type);
  if (ir::is_float(input.type()) && ir::is_integer(type)) {
    require_in_range(input, type, HUGE_VAL);
    require(target.bits >= 8 || all_values(input, [](double value) { return value == std::trunc(value); }),
            Error::Kind::runtimes_differ,
            "ONNX Runtime rounds a fraction to this type, and the specification truncates it");
  }
  if (type == ElementType::f8e8m0) {
    require(saturate && step.text("round_mode") == "up", Error::Kind::not_implemented,
            "only rounding up with saturation is implemented");
    require(all_values(input, [](double value) { return !std::signbit(value); }), Error::Kind::undefined,
            "a negative value has no f8e8m0");
  }
  if (ir::is_float(type) && !target.has_nan) {
    require(all_values(input, [](double value) { return !std::isnan(value); }), Error::Kind::runtimes_differ,
            "this type has no NaN");
  }
  if (ir::is_fp8(type) && !target.has_negative_zero && saturate && step.since() < 24) {
    require(all_values(input, [](double value) { return !std::isinf(value); }), Error::Kind::runtimes_differ,
            "the specification and ONNX Runtime differ on an infinity in this type");
  }
}

void cast(Step& step) {
  const Tensor& input = step.input(0);
  const ElementType type = step.element();
  const std::string_view rounding = step.text("round_mode");
  require(rounding == "up" || rounding == "down" || rounding == "nearest", "there is no such `round_mode`");
  if (input.type() == type) return step.give(input);
  const bool saturate = step.integer("saturate") != 0;
  require_settled_cast(step, input, type, saturate);
  const Tensor result = convert(input, type, saturate);
  if (ir::is_float(type) && ir::info(type).bits < 32 && !ir::holds_every_value(ElementType::f32, input.type())) {
    require(result == convert(convert(input, ElementType::f32), type, saturate), Error::Kind::runtimes_differ,
            "ONNX Runtime rounds a value twice, by way of f32, and the specification once");
  }
  step.give(result);
}

void bit_cast(Step& step) {
  require(ir::info(step.element()).bits == ir::info(step.input(0).type()).bits, "the types differ in width");
  step.give(reinterpret(step.input(0), step.element()));
}

/// Shapes a list to broadcast along one axis. Any other tensor broadcasts as it is.
Tensor along(const Tensor& values, std::size_t axis, const Extents& shape) {
  if (values.size() == 1) return values.reshaped({});
  if (values.shape().size() != 1) return values;
  require(axis < shape.size() && values.size() == shape[axis], "the scales or zero points do not fit their axis");
  Extents sizes(shape.size() - axis, 1);
  sizes.front() = shape[axis];
  return values.reshaped(sizes);
}

/// A scale or a zero point, which is one number, one for each position of an axis, or one for each block of them.
Elements<float> parameter(const Step& step, std::size_t position) {
  const Extents& shape = step.shape();
  Tensor values = step.has(position) ? convert(step.input(position), ElementType::f32) : zero(ElementType::f32);
  const std::int64_t block = step.integer("block_size");
  require(!step.has(position) || values.shape() == step.input_shape(1) || values.size() * step.input(1).size() == 1,
          "the zero points and the scales differ in shape");
  require(block > 0 || values.shape().size() <= 1 || values.size() == 1, "scales of several axes need `block_size`");
  if (values.size() == 1 && (block <= 0 || !step.has(position))) {
    values = values.reshaped({});
  } else if (const std::size_t axis = step.axis(shape.size()); block <= 0) {
    values = along(values, axis, shape);
  } else {
    require(values.shape().size() == shape.size() && values.shape()[axis] == ((shape[axis] - 1) / block) + 1,
            "the scales do not fit the blocks");
    Extents blocks = first_integers(shape[axis]);
    for (std::int64_t& at : blocks) at /= block;
    values = take(values, axis, blocks);
  }
  return Elements<float>(broadcast(values, shape));
}

float quantized(float scaled, float zero_point, const ir::ElementInfo& type) {
  require(!std::isnan(scaled), Error::Kind::runtimes_differ, "NaN has no quantised value");
  return scalar::clip(scalar::round(scaled) + zero_point, static_cast<float>(type.lowest),
                      static_cast<float>(type.largest));
}

void quantize(Step& step) {
  require(step.element_type("precision", ElementType::f32) == ElementType::f32, Error::Kind::not_implemented,
          "only single precision is implemented");
  const Elements<float> input(step.input(0));
  const Elements<float> scales = parameter(step, 1);
  const Elements<float> zero_points = parameter(step, 2);
  const ir::ElementInfo& type = ir::info(step.element());
  const bool is_float = ir::is_float(step.element());
  std::vector<float> results(input.size());
  for (std::size_t at = 0; at < results.size(); ++at) {
    const float scaled = input[at] / scales[at];
    require(!is_float || zero_points[at] == 0, "a floating-point type has no zero point");
    results[at] = is_float ? scaled : quantized(scaled, zero_points[at], type);
  }
  const Tensor wide = flat_tensor(std::move(results));
  const bool saturate = step.integer("saturate") != 0;
  require_settled_cast(step, wide, step.element(), saturate);
  step.give(convert(wide, step.element(), saturate));
}

void dequantize(Step& step) {
  const Elements<float> input(step.input(0));
  const Elements<float> scales = parameter(step, 1);
  const Elements<float> zero_points = parameter(step, 2);
  const bool has_zero_point = ir::is_integer(step.input(0).type()) && ir::info(step.input(0).type()).bits < 32;
  std::vector<float> results(input.size());
  for (std::size_t at = 0; at < results.size(); ++at) {
    require(has_zero_point || zero_points[at] == 0, "this type has no zero point");
    results[at] = (input[at] - zero_points[at]) * scales[at];
  }
  step.give(std::move(results));
}

void dynamic_quantize(Step& step) {
  const Elements<float> input(step.input(0));
  float least = 0;
  float most = 0;
  for (const float value : input) {
    least = scalar::min(least, value);
    most = scalar::max(most, value);
  }
  const ir::ElementInfo& type = ir::info(ElementType::u8);
  const float scale = (most - least) / static_cast<float>(type.largest);
  const float zero_point = quantized(-least / scale, 0, type);
  std::vector<float> results;
  for (const float value : input) results.push_back(quantized(value / scale, zero_point, type));
  step.give(std::move(results));
  step.give(std::vector{scale}, 1);
  step.give(std::vector{zero_point}, 2);
}

}  // namespace

Tensor centred(const Step& step, std::size_t position, std::size_t zero_point, std::size_t axis) {
  const Extents& shape = step.input_shape(position);
  const Tensor offsets =
      step.has(zero_point) ? convert(step.input(zero_point), ElementType::f64) : zero(ElementType::f64);
  std::vector<double> values(step.input(position).size());
  std::ranges::transform(step.input_reals(position), Reals(broadcast(along(offsets, axis, shape), shape)),
                         values.begin(), std::minus{});
  return flat_tensor(std::move(values)).reshaped(shape);
}

void give_requantized(Step& step, const std::vector<double>& sums, std::size_t axis) {
  require(ir::is_integer(step.element()), Error::Kind::not_implemented, "it is implemented only for integers");
  const Elements<float> weight_scales(broadcast(along(step.input(4), axis, step.shape()), step.shape()));
  const auto input_scale = static_cast<float>(step.number(1));
  const auto result_scale = static_cast<float>(step.number(6));
  const auto zero_point = static_cast<float>(step.number(7));
  std::vector<float> results(sums.size());
  for (std::size_t at = 0; at < sums.size(); ++at) {
    const float scale = input_scale * weight_scales[at] / result_scale;
    results[at] = quantized(static_cast<float>(sums[at]) * scale, zero_point, ir::info(step.element()));
  }
  step.give(std::move(results));
}

std::vector<Operator> conversions_family() {
  return {
      {"BitCast", {infer_bit_cast, 0}, bit_cast},
      {"Cast", {infer_cast, 0}, cast, {}, cast_for_where},
      {"CastLike", {infer_cast_like, 0}, cast},
      {"DequantizeLinear", {infer_dequantize, 0}, dequantize},
      {"DynamicQuantizeLinear", {infer_dynamic_quantize, 0}, dynamic_quantize},
      {"QuantizeLinear", {infer_quantize, 0}, quantize},
  };
}

}  // namespace regraft::onnx::operators
