// The operators that make a tensor from a description of it, or from chance.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "dialects/onnx/operators/operator.hpp"
#include "ir/scalar/operations.hpp"

namespace regraft::onnx::infer {
namespace {

void constant_of_shape(Call& call) {
  const Tensor* value = call.tensor("value");
  require(value == nullptr || value->size() == 1, "`value` must have one element");
  call.set_element(value == nullptr ? ElementType::f32 : value->type());
  std::optional<Dims> dims = call.list("shape", 0);
  if (!dims) return;
  const Dim count = call.shapes().product(*dims);
  call.set_shape(std::move(*dims));
  if (value != nullptr && value->type() != ElementType::u64 && call.can_hold_contents()) {
    call.set_contents(Dims(count.value(), value->integer(0)));
  }
}

Dim real_range_length(const Call& call) {
  std::array<double, 3> bounds{};
  for (std::size_t position = 0; position < bounds.size(); ++position) {
    const Tensor* given = call.constant(position);
    if (given == nullptr) return call.undecided();
    require(given->size() == 1, "an input must have one element");
    bounds[position] = given->number(0);
  }
  const auto [start, limit, delta] = bounds;
  const double length = std::ceil((limit - start) / delta);
  require(std::abs(length) < 0x1p53, "the range has no end");
  // Implementations differ in the precision in which they find the length.
  const auto single = [](double value) { return static_cast<double>(static_cast<float>(value)); };
  const bool is_settled =
      call.type(0).element == ElementType::f64 || (length == std::ceil(single(limit - start) / delta) &&
                                                   length == std::ceil(single(single(limit - start) / delta)));
  return is_settled ? static_cast<std::int64_t>(std::max(length, 0.0)) : call.undecided();
}

void range(Call& call) {
  if (ir::is_float(call.type(0).element)) return call.set_shape({real_range_length(call)});
  Shapes& shapes = call.shapes();
  const std::optional<Dim> start = call.scalar(0);
  const std::optional<Dim> limit = call.scalar(1);
  const std::optional<Dim> delta = call.scalar(2);
  if (!start || !limit || !delta || !delta->is_static() || delta == INT64_MIN) return call.set_rank(1);
  const Dim distance = delta->value() > 0 ? shapes.subtract(*limit, *start) : shapes.subtract(*start, *limit);
  const Dim length = call.divide_up(shapes.maximum(distance, 0), std::abs(delta->value()));
  call.set_shape({length});
  if (!call.can_hold_contents()) return;
  Dims contents;
  for (std::int64_t at = 0; at < length.value(); ++at)
    contents.push_back(shapes.add(*start, shapes.multiply(*delta, at)));
  call.set_contents(contents);
}

void like_input_as_dtype(Call& call) {
  call.results()[0] = {.element = call.element_type("dtype", call.type(0).element), .shape = call.type(0).shape};
}

void random(Call& call) {
  call.set_element(call.element_type("dtype", ElementType::f32));
  const Extents shape = call.integers("shape");
  call.set_shape({shape.begin(), shape.end()});
}

void multinomial(Call& call) {
  call.set_element(call.element_type("dtype", ElementType::i32));
  call.set_shape({call.is_ranked(0) ? call.dims(0, 2)[0] : call.undecided(), call.integer("sample_size")});
}

void window(Call& call) {
  call.set_element(call.element_type("output_datatype", ElementType::f32));
  call.set_shape({call.scalar(0).value_or(call.undecided())});
}

void dropout(Call& call) {
  for (Type& result : call.results()) result.shape = call.type(0).shape;
}

}  // namespace
}  // namespace regraft::onnx::infer

namespace regraft::onnx::upgrade {
namespace {

void dft_20(Draft& draft) { spell_out(draft, "axis", std::int64_t{1}); }

/// The old coefficients are no longer the default.
void hamming_window_29(Draft& draft) {
  draft.attributes.push_back({"alpha", 25.0F / 46});
  draft.attributes.push_back({"beta", 21.0F / 46});
}

}  // namespace
}  // namespace regraft::onnx::upgrade

namespace regraft::onnx::operators {
namespace {

void constant_of_shape(Step& step) {
  const Tensor* value = step.tensor("value");

  step.give(broadcast(value == nullptr ? zero(step.element()) : unpacked(value->reshaped({})), step.shape()));
}

void range(Step& step) {
  visit_wide(step.element(), [&]<class T>() {
    const T start = Elements<T>(step.input(0)).front();
    const T delta = Elements<T>(step.input(2)).front();
    std::vector<T> values(step.size(), start);
    for (std::size_t at = 1; at < values.size(); ++at) {
      values[at] = scalar::add(values[at - 1], delta);
      require(values[at] == scalar::add(start, scalar::mul(static_cast<T>(at), delta)), Error::Kind::runtimes_differ,
              "ONNX Runtime adds up the steps and the specification multiplies, which round differently");
    }
    step.give(std::move(values));
  });
}

void eye_like(Step& step) {
  require(step.rank(0) == 2, "the input must be a matrix");
  const std::int64_t diagonal = step.integer("k");
  const std::int64_t columns = step.shape()[1];
  Extents values = infer::first_integers(step.size());
  for (std::int64_t& at : values) at = (at % columns) - (at / columns) == diagonal ? 1 : 0;
  step.give(std::move(values));
}

template <class Distribution>
std::vector<double> draw(const Step& step, Distribution distribution) {
  require(!step.spells("seed"), Error::Kind::runtimes_differ,
          "what a seed gives differs from one implementation to the next");
  std::mt19937_64 generator(std::random_device{}());
  std::vector<double> values(step.size());
  for (double& value : values) value = distribution(generator);
  return values;
}

void random_normal(Step& step) {
  std::vector<double> values = draw(step, std::normal_distribution{});
  const double mean = step.real("mean");
  const double scale = step.real("scale");
  for (double& value : values) value = mean + (scale * value);
  step.give(std::move(values));
}

void random_uniform(Step& step) {
  require(step.real("low") <= step.real("high"), "`low` exceeds `high`");
  step.give(draw(step, std::uniform_real_distribution<double>(step.real("low"), step.real("high"))));
}

void bernoulli(Step& step) {
  const Reals chances = step.input_reals(0);
  std::vector<double> values = draw(step, std::uniform_real_distribution{});
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = values[at] < chances[at] ? 1 : 0;
  step.give(std::move(values));
}

void dropout(Step& step) {
  const double ratio = step.number(2, 0) == 0 ? 0 : step.number(1, 0.5);
  require(ratio >= 0 && ratio < 1, Error::Kind::undefined, "the ratio is out of range");
  if (ratio == 0) {
    step.give(step.input(0));
    if (!step.wants(1)) return;
    require(step.since() >= 12, "the mask is undefined outside training before opset 12");
    return step.give(std::vector<std::uint8_t>(step.size(), 1), 1);
  }
  const Reals input = step.input_reals(0);
  std::vector<double> kept = draw(step, std::bernoulli_distribution(1 - ratio));
  step.give(kept, 1);
  for (std::size_t at = 0; at < kept.size(); ++at) kept[at] *= input[at] / (1 - ratio);
  step.give(std::move(kept));
}

}  // namespace

std::vector<Operator> generators_family() {
  return {
      {"Bernoulli", {infer::like_input_as_dtype, 0}, bernoulli},
      {"BlackmanWindow", {infer::window, 0}},
      {"ConstantOfShape", {infer::constant_of_shape, 0}, constant_of_shape},
      {"DFT", {}, nullptr, {{20, upgrade::dft_20}}},
      {"Dropout",
       {infer::dropout, 0},
       dropout,
       {{10, [](upgrade::Draft& draft) { upgrade::drop_outputs(draft, 1, "its mask now has another type"); }}}},
      {"EyeLike", {infer::like_input_as_dtype, 0}, eye_like},
      {"HammingWindow", {infer::window, 0}, nullptr, {{29, upgrade::hamming_window_29}}},
      {"HannWindow", {infer::window, 0}},
      {"Multinomial", {infer::multinomial, 0}},
      {"RandomNormal", {infer::random, 0}, random_normal},
      {"RandomNormalLike", {infer::like_input_as_dtype, 0}, random_normal},
      {"RandomUniform", {infer::random, 0}, random_uniform},
      {"RandomUniformLike", {infer::like_input_as_dtype, 0}, random_uniform},
      {"Range", {infer::range, 0}, range},
  };
}

}  // namespace regraft::onnx::operators
