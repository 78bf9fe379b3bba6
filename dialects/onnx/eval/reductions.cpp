// Reductions, running totals, rankings and the softmax family.
#include <cmath>
#include <numeric>
#include <utility>

#include "dialects/onnx/eval/kernels.hpp"
#include "dialects/onnx/eval/rows.hpp"
#include "dialects/onnx/infer/algebra.hpp"
#include "ir/scalar/operations.hpp"

namespace regraft::eval {
namespace {

/// Where NaN ranks is not specified, and in ONNX Runtime it depends on its position.
Row ordered(Row row) {
  require(std::ranges::none_of(row, scalar::is_nan<double>), Error::Kind::runtimes_differ,
          "NaN has no place in an order");
  return row;
}

double product(Row row) { return std::accumulate(row.begin(), row.end(), 1.0, scalar::mul<double>); }

double sum_of_magnitudes(Row row) {
  return std::accumulate(row.begin(), row.end(), 0.0,
                         [](double total, double value) { return total + std::abs(value); });
}

double log_sum_exp(Row row) {
  const double most = std::isfinite(largest(row)) ? largest(row) : 0;
  double total = 0;
  for (const double value : row) total += std::exp(value - most);
  return std::log(total) + most;
}

Tensor reduced(const Step& step, const std::function<double(Row)>& function) {
  return reduce_rows(step.input(0), infer::reduced_axes(step).value_or(Axes{}), function);
}

template <double (*kFunction)(Row)>
void reduce(Step& step) {
  step.give(reduced(step, kFunction));
}

/// For those whose value on integers depends on where an implementation truncates.
template <double (*kFunction)(Row)>
void reduce_floats(Step& step) {
  require(ir::is_float(step.element()), Error::Kind::not_implemented, "it is not implemented for integers");
  reduce<kFunction>(step);
}

void reduce_log_sum_exp(Step& step) {
  require(step.input(0).all_finite(), Error::Kind::runtimes_differ, "ONNX Runtime gives NaN for some infinities");
  reduce_floats<log_sum_exp>(step);
}

template <bool kLargest>
void reduce_to_extreme(Step& step) {
  const bool has_infinity = ir::info(step.element()).has_infinity;
  step.give(reduced(step, [&](Row row) {
    require(has_infinity || !row.empty(), Error::Kind::runtimes_differ,
            "the specification and ONNX Runtime differ on the extreme of no integers");
    if (ordered(row).empty()) return kLargest ? -HUGE_VAL : HUGE_VAL;
    return kLargest ? std::ranges::max(row) : std::ranges::min(row);
  }));
}

Axes named_axis(const Step& step) { return only_axis(step.axis(step.rank(0)), step.rank(0)); }

template <bool kLargest>
void find_extreme(Step& step) {
  const bool takes_last = step.flag("select_last_index");
  step.give(reduce_rows(step.input(0), named_axis(step), [&](Row row) {
    require(!ordered(row).empty(), "the axis is empty");
    std::size_t best = 0;
    for (std::size_t at = 1; at < row.size(); ++at) {
      if (row[at] == row[best] ? takes_last : (row[at] > row[best]) == kLargest) best = at;
    }
    return static_cast<double>(best);
  }));
}

void top_k(Step& step) {
  require(step.integer("sorted", 1) != 0, "the order of its results is undefined");
  const double sign = step.integer("largest", 1) != 0 ? -1 : 1;
  for (const std::size_t result : {0, 1}) {
    const auto select = [&](Row row, std::span<double> output) {
      Extents order = infer::first_integers(ordered(row).size());
      std::ranges::partial_sort(order, order.begin() + std::ssize(output), {},
                                [&](std::int64_t at) { return std::pair(sign * row[at], at); });
      for (std::size_t at = 0; at < output.size(); ++at) {
        output[at] = result == 0 ? row[order[at]] : static_cast<double>(order[at]);
      }
    };
    step.give(map_rows(step.input(0), named_axis(step), step.shape(), select), result);
  }
}

template <double (*kOperation)(double, double), int kIdentity>
void running_total(Step& step) {
  const std::size_t axis = infer::normalize_axis(step.input(1).reshaped({}).integer(0), step.rank(0));
  const bool is_reversed = step.flag("reverse");
  const bool is_exclusive = step.flag("exclusive");
  step.give(
      map_rows(step.input(0), only_axis(axis, step.rank(0)), step.shape(), [&](Row row, std::span<double> output) {
        double total = kIdentity;
        for (std::size_t done = 0; done < row.size(); ++done) {
          const std::size_t at = is_reversed ? row.size() - 1 - done : done;
          const double before = std::exchange(total, done == 0 ? row[at] : kOperation(total, row[at]));
          output[at] = is_exclusive ? before : total;
        }
      }));
}

void log_softmax(Row row, std::span<double> output) {
  std::ranges::transform(row, output.begin(), [most = largest(row)](double value) { return value - most; });
  const double total = log_sum_exp(output);
  for (double& value : output) value -= total;
}

void hardmax(Row row, std::span<double> output) { output[std::ranges::max_element(ordered(row)) - row.begin()] = 1; }

/// Before opset 13, the rows span every axis from `axis` on.
template <void (*kFunction)(Row, std::span<double>)>
void over_classes(Step& step) {
  const std::size_t rank = step.rank(0);
  const Axes axes = step.since() < 13 ? axes_between(step.axis(rank), rank, rank) : named_axis(step);
  step.give(map_rows(step.input(0), axes, step.shape(), kFunction));
}

void negative_log_likelihood(Step& step, const Tensor& scores) {
  Extents shape = scores.shape();
  require(shape.size() >= 2, "the scores have too few axes");
  const std::int64_t classes = shape[1];
  shape.erase(shape.begin() + 1);
  require(shape == step.input_shape(1), "the labels do not fit the scores");
  const std::int64_t inner = count_between(shape, 1);
  const Reals logarithms = to_reals(scores);
  const Reals weights = step.spread(2, {classes}, 1);
  const Extents labels = step.indices(1);
  std::vector<double> losses(labels.size());
  double total_weight = 0;
  for (std::int64_t at = 0; at < std::ssize(labels); ++at) {
    const std::int64_t label = labels[at];
    if (step.spells("ignore_index") && label == step.integer("ignore_index")) continue;
    require(label >= 0 && label < classes, Error::Kind::undefined, "a label is out of range");
    losses[at] = -logarithms[(((at / inner * classes) + label) * inner) + (at % inner)] * weights[label];
    total_weight += weights[label];
  }
  const std::string_view reduction = step.text("reduction");
  if (reduction == "none") return step.give(std::move(losses));
  require(reduction == "sum" || total_weight != 0, "the mean of nothing is undefined");
  step.give(std::vector{sum(losses) / (reduction == "sum" ? 1 : total_weight)});
}

void cross_entropy(Step& step) {
  const Tensor scores = map_rows(step.input(0), only_axis(1, step.dims(0, 2).size()), step.input_shape(0), log_softmax);
  negative_log_likelihood(step, scores);
  step.give(scores, 1);
}

constexpr auto kKernels = std::to_array<Kernel>({
    {"ArgMax", find_extreme<true>},
    {"ArgMin", find_extreme<false>},
    {"CumProd", running_total<scalar::mul<double>, 1>},
    {"CumSum", running_total<scalar::add<double>, 0>},
    {"Hardmax", over_classes<hardmax>},
    {"LogSoftmax", over_classes<log_softmax>},
    {"NegativeLogLikelihoodLoss", [](Step& step) { negative_log_likelihood(step, step.input(0)); }},
    {"ReduceL1", reduce<sum_of_magnitudes>},
    {"ReduceL2", reduce_floats<+[](Row row) { return std::sqrt(sum_of_squares(row)); }>},
    {"ReduceLogSum", reduce_floats<+[](Row row) { return std::log(sum(row)); }>},
    {"ReduceLogSumExp", reduce_log_sum_exp},
    {"ReduceMax", reduce_to_extreme<true>},
    {"ReduceMean", reduce_floats<mean>},
    {"ReduceMin", reduce_to_extreme<false>},
    {"ReduceProd", reduce<product>},
    {"ReduceSum", reduce<sum>},
    {"ReduceSumSquare", reduce<sum_of_squares>},
    {"Softmax", over_classes<softmax>},
    {"SoftmaxCrossEntropyLoss", cross_entropy},
    {"TopK", top_k},
});

}  // namespace

std::span<const Kernel> reduction_kernels() { return kKernels; }

}  // namespace regraft::eval
