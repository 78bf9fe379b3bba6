// The operators that make a tensor from a description of it.
#include <array>
#include <cmath>

#include "dialects/onnx/infer/rules.hpp"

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

void like_input(Call& call) {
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

constexpr auto kRules = std::to_array<Rule>({
    {"Bernoulli", like_input, 0},
    {"BlackmanWindow", window, 0},
    {"ConstantOfShape", constant_of_shape, 0},
    {"EyeLike", like_input, 0},
    {"HammingWindow", window, 0},
    {"HannWindow", window, 0},
    {"Multinomial", multinomial, 0},
    {"RandomNormal", random, 0},
    {"RandomNormalLike", like_input, 0},
    {"RandomUniform", random, 0},
    {"RandomUniformLike", like_input, 0},
    {"Range", range, 0},
});

}  // namespace

std::span<const Rule> generator_rules() { return kRules; }

}  // namespace regraft::onnx::infer
