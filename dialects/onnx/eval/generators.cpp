// The operators that make a tensor from a description of it, or from chance.
#include <random>

#include "dialects/onnx/eval/kernels.hpp"
#include "ir/scalar/operations.hpp"

namespace regraft::eval {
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

constexpr auto kKernels = std::to_array<Kernel>({
    {"Bernoulli", bernoulli},
    {"ConstantOfShape", constant_of_shape},
    {"Dropout", dropout},
    {"EyeLike", eye_like},
    {"RandomNormal", random_normal},
    {"RandomNormalLike", random_normal},
    {"RandomUniform", random_uniform},
    {"RandomUniformLike", random_uniform},
    {"Range", range},
});

}  // namespace

std::span<const Kernel> generator_kernels() { return kKernels; }

}  // namespace regraft::eval
