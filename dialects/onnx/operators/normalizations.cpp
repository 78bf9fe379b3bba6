// The layers that scale their input by its statistics.
#include <algorithm>
#include <array>
#include <cmath>

#include "dialects/onnx/operators/operator.hpp"
#include "dialects/onnx/operators/rows.hpp"

namespace regraft::onnx::infer {
namespace {

void along_axes(Call& call) {
  like_input(call);
  for (const std::int64_t axis : call.integers("axes")) check_axis(call, axis);
}

void batch_normalization(Call& call) {
  for (Type& result : call.results()) result.shape = call.type(3).shape;
  like_input(call);
}

void layer_normalization(Call& call) {
  along_axis(call);
  for (Type& result : call.results().subspan(1))
    result = {.element = call.element_type("stash_type", ElementType::f32)};
  if (call.results().size() == 1 || !call.is_ranked(0)) return;
  Dims dims = call.copy_dims(0);
  std::ranges::fill(std::span(dims).subspan(call.axis(dims.size())), 1);
  for (const std::size_t result : {1, 2}) call.set_shape(dims, result);
}

}  // namespace
}  // namespace regraft::onnx::infer

namespace regraft::onnx::upgrade {
namespace {

void batch_normalization_9(Draft& draft) {
  if (take<std::int64_t>(draft, "spatial") == 0) throw Error("`spatial = 0` no longer exists");
}

void batch_normalization_14(Draft& draft) {
  if (draft.output_count == 1) return;
  drop_outputs(draft, 3, "its saved mean and variance no longer exist");
  if (draft.graph[draft.original].output_count < 3) throw Error("it has a running mean but no running variance");
  draft.attributes.push_back({"training_mode", std::int64_t{1}});
}

/// ONNX's checker cannot expand the operator without them.
void mean_variance_normalization_13(Draft& draft) { spell_out(draft, "axes", Integers{0, 2, 3}); }

}  // namespace
}  // namespace regraft::onnx::upgrade

namespace regraft::onnx::operators {
namespace {

double variance(Row row) {
  const double centre = mean(row);
  double total = 0;
  for (const double value : row) total += (value - centre) * (value - centre);
  return total / static_cast<double>(row.size());
}

double mean_square(Row row) { return sum_of_squares(row) / static_cast<double>(row.size()); }

Reals spread(const Tensor& tensor, const Extents& shape) {
  return Reals(broadcast(convert(tensor, ElementType::f64), shape));
}

/// `(input - centres) / sqrt(spreads + epsilon)`.
std::vector<double> standardize(const Tensor& input, const Tensor& centres, const Tensor& spreads, double epsilon) {
  const Reals values = to_reals(input);
  const Reals centre = spread(centres, input.shape());
  const Reals square = spread(spreads, input.shape());
  std::vector<double> results(values.size());
  for (std::size_t at = 0; at < results.size(); ++at)
    results[at] = (values[at] - centre[at]) / std::sqrt(square[at] + epsilon);
  return results;
}

std::vector<double> standardize(const Tensor& input, const Axes& axes, double epsilon) {
  return standardize(input, reduce_rows(input, axes, mean), reduce_rows(input, axes, variance), epsilon);
}

/// Without a bias, -0 is added, which changes nothing.
void give_scaled(Step& step, std::vector<double> values, const Extents& shape, const Tensor& scales,
                 const Tensor* biases) {
  const Reals scale = spread(scales, shape);
  const Reals bias = spread(biases == nullptr ? flat_tensor(std::vector{-0.0}) : *biases, shape);
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = (values[at] * scale[at]) + bias[at];
  step.give(std::move(values));
}

/// The input as batch, groups and the rest.
Tensor grouped(const Step& step, std::int64_t groups) {
  const Extents& shape = step.shape();
  require(shape.size() >= 2 && groups > 0 && shape[1] % groups == 0, "the channels do not divide into groups");
  return step.input(0).reshaped({shape[0], groups, count_between(shape, 1) / groups});
}

std::int64_t channels(const Step& step) { return step.dims(0, 2)[1].value(); }

void give_scaled_groups(Step& step, std::vector<double> values, std::int64_t groups) {
  for (std::size_t position = 1; position < step.input_count(); ++position) {
    require(step.rank(position) == 1, "a scale, a bias or a statistic is not a vector");
  }
  const Tensor biases = step.input(2).reshaped({groups, 1});
  give_scaled(step, std::move(values), grouped(step, groups).shape(), step.input(1).reshaped({groups, 1}), &biases);
}

void batch_normalization(Step& step) {
  require(step.integer("spatial", 1) == 1, Error::Kind::not_implemented, "only `spatial` statistics are implemented");
  const std::int64_t count = channels(step);
  const Tensor input = grouped(step, count);
  std::array statistics{step.input(3).reshaped({count, 1}), step.input(4).reshaped({count, 1})};
  if (step.flag("training_mode")) {
    const double momentum = step.real("momentum");
    for (const std::size_t which : {0, 1}) {
      const Reals old = to_reals(statistics[which]);
      statistics[which] = reduce_rows(input, {true, false, true}, which == 0 ? mean : variance);
      std::vector<double> running(count);
      std::ranges::transform(old, Reals(statistics[which]), running.begin(),
                             [&](double before, double now) { return (before * momentum) + (now * (1 - momentum)); });
      step.give(std::move(running), which + 1);
    }
  }
  give_scaled_groups(step, standardize(input, statistics[0], statistics[1], step.real("epsilon")), count);
}

void instance_normalization(Step& step) {
  const std::int64_t count = channels(step);
  give_scaled_groups(step, standardize(grouped(step, count), only_axis(2, 3), step.real("epsilon")), count);
}

/// Before opset 21, the scales and biases belong to the groups.
void group_normalization(Step& step) {
  const std::int64_t groups = step.integer("num_groups");
  give_scaled_groups(step, standardize(grouped(step, groups), only_axis(2, 3), step.real("epsilon")),
                     step.since() < 21 ? groups : channels(step));
}

Axes trailing_axes(const Step& step) { return axes_between(step.axis(step.rank(0)), step.rank(0), step.rank(0)); }

void layer_normalization(Step& step) {
  const Tensor& input = step.input(0);
  const Axes axes = trailing_axes(step);
  const double epsilon = step.real("epsilon");
  give_scaled(step, standardize(input, axes, epsilon), step.shape(), step.input(1), step.constant(2));
  if (step.wants(1)) step.give(reduce_rows(input, axes, mean), 1);
  if (step.wants(2))
    step.give(reduce_rows(input, axes, [&](Row row) { return 1 / std::sqrt(variance(row) + epsilon); }), 2);
}

void rms_normalization(Step& step) {
  const Tensor squares = reduce_rows(step.input(0), trailing_axes(step), mean_square);
  give_scaled(step, standardize(step.input(0), zero(ElementType::f64), squares, step.real("epsilon")), step.shape(),
              step.input(1), nullptr);
}

void mean_variance_normalization(Step& step) {
  const double epsilon = step.real("epsilon", 1e-9F);
  const Extents listed = step.integers("axes", {0, 2, 3});
  Axes axes(step.rank(0), listed.empty());
  for (const std::int64_t axis : listed) axes[infer::normalize_axis(axis, axes.size())] = true;
  step.give(map_rows(step.input(0), axes, step.shape(), [=](Row row, std::span<double> output) {
    std::ranges::transform(row, output.begin(),
                           [=, centre = mean(row), deviation = std::sqrt(variance(row))](double value) {
                             return (value - centre) / (deviation + epsilon);
                           });
  }));
}

void lp_normalization(Step& step) {
  const std::int64_t power = step.integer("p");
  require(power == 1 || power == 2, "`p` must be 1 or 2");
  const Axes axes = only_axis(step.axis(step.rank(0)), step.rank(0));
  step.give(map_rows(step.input(0), axes, step.shape(), [&](Row row, std::span<double> output) {
    double norm = 0;
    for (const double value : row) norm += power == 1 ? std::abs(value) : value * value;
    if (power == 2) norm = std::sqrt(norm);
    std::ranges::transform(row, output.begin(), [&](double value) { return norm == 0 ? 0 : value / norm; });
  }));
}

void local_response_normalization(Step& step) {
  require(step.integer("size") > 0, "`size` must be positive");
  const std::size_t size = step.integer("size");
  const double scale = step.real("alpha") / static_cast<double>(size);
  const double bias = step.real("bias");
  const double beta = step.real("beta");
  step.give(map_rows(
      step.input(0), only_axis(1, step.dims(0, 2).size()), step.shape(), [&](Row row, std::span<double> output) {
        for (std::size_t at = 0; at < row.size(); ++at) {
          const Row near =
              row.first(std::min(row.size(), at + (size / 2) + 1)).subspan(at - std::min(at, (size - 1) / 2));
          output[at] = row[at] / std::pow(bias + (scale * sum_of_squares(near)), beta);
        }
      }));
}

}  // namespace

std::vector<Operator> normalizations_family() {
  return {
      {"BatchNormalization",
       {infer::batch_normalization, 0},
       batch_normalization,
       {{9, upgrade::batch_normalization_9}, {14, upgrade::batch_normalization_14}}},
      {"GroupNormalization", {infer::like_input, 0}, group_normalization},
      {"InstanceNormalization", {infer::like_input, 0}, instance_normalization},
      {"LRN", {infer::like_input, 0}, local_response_normalization},
      {"LayerNormalization", {infer::layer_normalization, 0}, layer_normalization},
      {"LpNormalization", {infer::along_axis, 0}, lp_normalization},
      {"MeanVarianceNormalization",
       {infer::along_axes, 0},
       mean_variance_normalization,
       {{13, upgrade::mean_variance_normalization_13}}},
      {"RMSNormalization", {infer::along_axis, 0}, rms_normalization},
  };
}

}  // namespace regraft::onnx::operators
