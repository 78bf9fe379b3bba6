// Convolutions, pools and resizing.
#include "dialects/onnx/infer/windows.hpp"

#include <cmath>

#include "dialects/onnx/eval/kernels.hpp"
#include "dialects/onnx/eval/matrix.hpp"
#include "dialects/onnx/eval/quantized.hpp"
#include "dialects/onnx/eval/rows.hpp"
#include "dialects/onnx/infer/resizing.hpp"

namespace regraft::eval {
namespace {

constexpr std::int64_t kPadding = -1;
/// Past the padding, where only a window of `ceil_mode` reaches.
constexpr std::int64_t kOverhang = -2;

/// What every window covers of one channel.
struct Coverage {
  std::int64_t taps = 1;
  std::int64_t windows = 1;
  Extents positions{0};  ///< By tap and then by window.

  [[nodiscard]] std::int64_t at(std::int64_t tap, std::int64_t window) const {
    return positions[(tap * windows) + window];
  }
};

Coverage with_axis(const Coverage& outer, const infer::Window& axis, std::int64_t size, std::int64_t count) {
  const std::int64_t kernel = axis.kernel.value();
  Coverage whole{bounded_count(Extents{outer.taps, kernel}), outer.windows * count, {}};
  whole.positions.reserve(bounded_count(Extents{whole.taps, whole.windows}));
  for (std::int64_t tap = 0; tap < whole.taps; ++tap) {
    for (std::int64_t window = 0; window < whole.windows; ++window) {
      const std::int64_t row = outer.at(tap / kernel, window / count);
      std::int64_t column = (window % count * axis.stride) + (tap % kernel * axis.dilation) - axis.before.value();
      if (column < 0 || column >= size) column = column < size + axis.after.value() ? kPadding : kOverhang;
      whole.positions.push_back(row < 0 || column < 0 ? std::min(row, column) : (row * size) + column);
    }
  }
  return whole;
}

/// The windows slide over a tensor of the shape `covered`, and there is one for each position of `counted`.
Coverage cover(const std::vector<infer::Window>& axes, const Extents& covered, const Extents& counted) {
  Coverage coverage;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    coverage = with_axis(coverage, axes[axis], covered[axis + 2], counted[axis + 2]);
  }
  return coverage;
}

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
                             const std::vector<infer::Window>& axes, std::vector<double> results) {
  const Coverage coverage = cover(axes, input.shape(), step.shape());
  const std::int64_t groups = step.integer("group", 1);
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
  step.give(convolve(step, step.input(0), step.input(1), infer::convolution_windows(step, 1), biased(step, 2)));
}

void integer_convolution(Step& step) {
  step.give(convolve(step, centred(step, 0, 2, 1), centred(step, 1, 3, 0), infer::convolution_windows(step, 1),
                     std::vector<double>(step.size())));
}

void quantized_convolution(Step& step) {
  const std::vector<double> sums = convolve(step, centred(step, 0, 2, 1), centred(step, 3, 5, 0),
                                            infer::convolution_windows(step, 3), biased(step, 8));
  give_requantized(step, sums, 1);
}

void transposed_convolution(Step& step) {
  const Coverage coverage = cover(infer::transposed_windows(step), step.shape(), step.input_shape(0));
  const std::int64_t groups = step.integer("group", 1);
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

/// What one window holds.
struct Patch {
  std::vector<double> values;
  Extents positions;  ///< In the whole input.
  std::int64_t padding = 0;
};

std::vector<double> pool(const Step& step, const std::function<double(const Patch&)>& function) {
  const Coverage coverage = cover(infer::pool_windows(step), step.input_shape(0), step.shape());
  const std::int64_t plane = count_between(step.input_shape(0), 2);
  const Reals source = step.input_reals(0);
  std::vector<double> results(step.size());
  Patch patch;
  for (std::int64_t result = 0; result < std::ssize(results); ++result) {
    patch.values.clear();
    patch.positions.clear();
    patch.padding = 0;
    for (std::int64_t tap = 0; tap < coverage.taps; ++tap) {
      const std::int64_t at = coverage.at(tap, result % coverage.windows);
      patch.padding += at == kPadding ? 1 : 0;
      if (at < 0) continue;
      patch.positions.push_back((result / coverage.windows * plane) + at);
      patch.values.push_back(source[patch.positions.back()]);
    }
    results[result] = function(patch);
  }
  return results;
}

double largest_number(Row row) {
  const double most = largest(row);
  require(!row.empty() && !std::isnan(most), Error::Kind::runtimes_differ,
          "the largest of nothing, or of NaN, is undefined");
  return most;
}

/// Renumbers a position with the spatial axes in column-major order.
std::int64_t column_major(std::int64_t position, const Extents& shape) {
  std::int64_t reversed = 0;
  for (std::size_t axis = shape.size(); axis-- > 2; position /= shape[axis]) {
    reversed = (reversed * shape[axis]) + (position % shape[axis]);
  }
  return (position * count_between(shape, 2)) + reversed;
}

void max_pool(Step& step) {
  step.give(pool(step, [](const Patch& patch) { return largest_number(patch.values); }));
  if (!step.wants(1)) return;
  const auto locate = [&](const Patch& patch) {
    const std::int64_t best = patch.positions[std::ranges::max_element(patch.values) - patch.values.begin()];
    return static_cast<double>(step.flag("storage_order") ? column_major(best, step.input_shape(0)) : best);
  };
  step.give(pool(step, locate), 1);
}

void average_pool(Step& step) {
  const bool counts_padding = step.flag("count_include_pad");
  const bool is_dilated = std::ranges::any_of(step.integers("dilations"), [](std::int64_t gap) { return gap > 1; });
  require(!counts_padding || !is_dilated || !step.flag("ceil_mode"), Error::Kind::runtimes_differ,
          "the specification and ONNX Runtime count the padding of a dilated window past the end differently");
  step.give(pool(step, [&](const Patch& patch) {
    if (!counts_padding) return mean(patch.values);
    return sum(patch.values) / static_cast<double>(std::ssize(patch.values) + patch.padding);
  }));
}

double norm(Row row, std::int64_t power) {
  double total = 0;
  for (const double value : row) total += std::pow(std::abs(value), power);
  return std::pow(total, 1 / static_cast<double>(power));
}

void lp_pool(Step& step) {
  step.give(pool(step, [power = step.integer("p")](const Patch& patch) { return norm(patch.values, power); }));
}

void global_pool(Step& step, const std::function<double(Row)>& function) {
  step.give(reduce_rows(step.input(0), axes_between(2, step.rank(0), step.rank(0)), function));
}

void global_lp_pool(Step& step) {
  global_pool(step, [power = step.integer("p")](Row row) { return norm(row, power); });
}

/// Interpolates along one axis.
Tensor resample(const Tensor& input, std::size_t axis, const std::vector<infer::Sample>& samples, double outside) {
  Extents shape = input.shape();
  shape[axis] = std::ssize(samples);
  return map_rows(input, only_axis(axis, shape.size()), shape, [&](Row row, std::span<double> output) {
    for (std::size_t at = 0; at < samples.size(); ++at) {
      output[at] = samples[at].is_outside ? outside : -0.0;
      for (const auto& [position, weight] : samples[at].taps) output[at] += row[position] * weight;
    }
  });
}

void resize(Step& step) {
  const bool only_moves =
      step.text("mode") == "nearest" && step.text("coordinate_transformation_mode") != "tf_crop_and_resize";
  require(only_moves || (ir::is_float(step.element()) && step.input(0).all_finite()), Error::Kind::runtimes_differ,
          "implementations interpolate integers, infinities and NaN differently");
  Tensor result = step.cells(0);
  std::size_t number = 0;
  for (const infer::Scaling& scaling : infer::scalings(step)) {
    const std::vector<infer::Sample> samples = infer::samples(step, number++);
    if (only_moves) {
      Extents positions;
      for (const infer::Sample& sample : samples) positions.push_back(sample.taps.front().first);
      result = take(result, scaling.axis, positions);
    } else {
      result = resample(result, scaling.axis, samples, step.real("extrapolation_value", 0));
    }
  }
  step.give(result);
}

constexpr auto kKernels = std::to_array<Kernel>({
    {"AveragePool", average_pool},
    {"Conv", convolution},
    {"ConvInteger", integer_convolution},
    {"ConvTranspose", transposed_convolution},
    {"GlobalAveragePool", [](Step& step) { global_pool(step, mean); }},
    {"GlobalLpPool", global_lp_pool},
    {"GlobalMaxPool", [](Step& step) { global_pool(step, largest_number); }},
    {"LpPool", lp_pool},
    {"MaxPool", max_pool},
    {"QLinearConv", quantized_convolution},
    {"Resize", resize},
    {"Upsample", resize},
});

}  // namespace

std::span<const Kernel> window_kernels() { return kKernels; }

}  // namespace regraft::eval
