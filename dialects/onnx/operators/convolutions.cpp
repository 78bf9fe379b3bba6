// Convolutions.
#include "dialects/onnx/operators/conversions.hpp"
#include "dialects/onnx/operators/coverage.hpp"
#include "dialects/onnx/operators/matrix.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include "dialects/onnx/operators/windows.hpp"

namespace regraft::onnx::operators {
namespace {

void check_bias(const Call& call, std::size_t position, Dim channels) {
  if (!call.has(position) || !call.is_ranked(position)) return;
  require(call.rank(position) == 1, "the bias must have one axis");
  call.unify(call.dims(position)[0], channels);
}

std::int64_t groups(const Call& call, Dim divided) {
  const std::int64_t count = call.integer("group");
  require(count > 0 && (!divided.is_static() || divided.value() % count == 0), "`group` does not divide the channels");
  return count;
}

template <std::size_t kWeights, std::size_t kBias>
void infer_convolution(Call& call) {
  if (!call.is_ranked(kWeights)) return call.set_rank(call.rank(0));
  const std::span<const Dim> weights = call.dims(kWeights, 3);
  call.unify(call.dims(0, 3)[1], call.shapes().multiply(weights[1], groups(call, weights[0])));
  check_bias(call, kBias, weights[0]);
  set_windowed(call, weights[0], convolution_windows(call, kWeights));
}

void infer_transposed_convolution(Call& call) {
  const std::span<const Dim> weights = call.dims(1, 3);
  call.unify(call.dims(0, 3)[1], weights[0]);
  const Dim channels = call.shapes().multiply(weights[1], groups(call, weights[0]));
  check_bias(call, 2, channels);
  set_windowed(call, channels, transposed_windows(call));
}

constexpr std::size_t kNoBias = SIZE_MAX;

/// The result with nothing in it but the bias.
std::vector<double> biased(const Step& step, std::size_t position) {
  const Reals biases = step.spread(position, {step.shape()[1]}, 0);
  const std::int64_t plane = count_between(step.shape(), 2);
  std::vector<double> results;
  results.reserve(step.size());
  for (std::size_t channel = 0; std::ssize(results) < step.size(); ++channel) {
    results.insert(results.end(), plane, biases[channel % biases.size()]);
  }
  return results;
}

/// Lays out each group's windows as the columns of a matrix, which the weights multiply.
std::vector<double> convolve(const Step& step, const Tensor& input, const Tensor& weights,
                             const std::vector<Window>& axes, std::vector<double> results) {
  const WindowCoverage coverage = cover(axes, input.shape(), step.shape());
  const std::int64_t groups = step.integer("group");
  const std::int64_t channels = weights.shape()[1];
  const std::int64_t plane = count_between(input.shape(), 2);
  const ProductSizes sizes{weights.shape()[0] / groups, channels * coverage.taps, coverage.windows};
  const Reals source = to_reals(input);
  const Reals filters = to_reals(weights);
  std::vector<double> columns(bounded_count(Extents{sizes.depth, sizes.columns}));
  for (std::int64_t part = 0; part < input.shape()[0] * groups; ++part) {
    auto next = columns.begin();
    for (std::int64_t channel = part * channels; channel < (part + 1) * channels; ++channel) {
      for (const std::int64_t at : coverage.positions) *next++ = at < 0 ? 0 : source[(channel * plane) + at];
    }
    add_product(filters.data() + (part % groups * sizes.rows * sizes.depth), columns.data(),
                &results[part * sizes.rows * sizes.columns], sizes);
  }
  return results;
}

void convolution(Step& step) {
  step.give(convolve(step, step.input(0), step.input(1), convolution_windows(step, 1), biased(step, 2)));
}

void integer_convolution(Step& step) {
  step.give(convolve(step, centred(step, 0, 2, 1), centred(step, 1, 3, 0), convolution_windows(step, 1),
                     std::vector<double>(step.size())));
}

void quantized_convolution(Step& step) {
  const std::vector<double> sums =
      convolve(step, centred(step, 0, 2, 1), centred(step, 3, 5, 0), convolution_windows(step, 3), biased(step, 8));
  give_requantized(step, sums, 1);
}

void transposed_convolution(Step& step) {
  const WindowCoverage coverage = cover(transposed_windows(step), step.shape(), step.input_shape(0));
  const std::int64_t groups = step.integer("group");
  const std::int64_t channels = step.input_shape(1)[1];
  const std::int64_t plane = count_between(step.shape(), 2);
  const ProductSizes sizes{channels * coverage.taps, step.input_shape(1)[0] / groups, coverage.windows};
  const Reals source = step.input_reals(0);
  const Reals filters =
      to_reals(permute(unpacked(step.input(1)).reshaped({groups, sizes.depth, sizes.rows}), {0, 2, 1}));
  std::vector<double> results = biased(step, 2);
  for (std::int64_t part = 0; part < step.shape()[0] * groups; ++part) {
    std::vector<double> columns(bounded_count(Extents{sizes.rows, sizes.columns}));
    add_product(filters.data() + (part % groups * sizes.rows * sizes.depth),
                source.data() + (part * sizes.depth * sizes.columns), columns.data(), sizes);
    auto next = columns.begin();
    for (std::int64_t channel = part * channels; channel < (part + 1) * channels; ++channel) {
      for (const std::int64_t at : coverage.positions) {
        if (at >= 0) results[(channel * plane) + at] += *next;
        ++next;
      }
    }
  }
  step.give(std::move(results));
}

}  // namespace

std::vector<Operator> convolutions_family() {
  return {
      {"Conv", {infer_convolution<1, 2>}, convolution},
      {"ConvInteger", {infer_convolution<1, kNoBias>}, integer_convolution},
      {"ConvTranspose", {infer_transposed_convolution, 2}, transposed_convolution},
      {"DeformConv", {infer_convolution<1, 3>}},
      {"QLinearConv", {infer_convolution<3, 8>}, quantized_convolution},
  };
}

}  // namespace regraft::onnx::operators
