// The softmax family, and the losses built on it.
#include <algorithm>
#include <array>

#include "dialects/onnx/operators/operator.hpp"
#include "dialects/onnx/operators/rows.hpp"

namespace regraft::onnx::operators {
namespace {

void infer_loss(Call& call) {
  call.results()[0].shape = call.text("reduction") == "none" ? call.type(1).shape : ShapeId::scalar;
  if (call.results().size() > 1) call.results()[1].shape = call.type(0).shape;
}

/// The one axis from `first` on whose size may not be 1, if there is at most one.
std::optional<std::int64_t> only_long_axis(const Shapes& shapes, ShapeId shape, std::int64_t first) {
  if (first == -1) return first;
  if (!Shapes::is_ranked(shape)) return std::nullopt;
  const std::span<const Dim> dims = shapes.dims(shape);
  const std::int64_t from = first < 0 ? first + std::ssize(dims) : first;
  if (from < 0 || from >= std::ssize(dims)) return std::nullopt;
  const auto is_long = [](Dim dim) { return dim != 1; };
  if (std::ranges::count_if(dims.subspan(from), is_long) > 1) return std::nullopt;
  return std::ranges::find_if(dims.begin() + from, dims.end() - 1, is_long) - dims.begin();
}

/// It worked on all the axes from `axis` on, and now works on that one alone.
void softmax_13(Draft& draft) {
  const ir::Graph& graph = draft.graph;
  const std::array input{draft.inputs[0]};
  const std::int64_t first = take_attribute<std::int64_t>(draft, "axis").value_or(1);
  const std::optional<std::int64_t> axis = only_long_axis(graph.shapes(), graph.type(input[0]).shape, first);
  draft.attributes.push_back({"axis", axis.value_or(-1)});
  if (axis) return;
  draft.inputs[0] = graph.output(draft.add("Flatten", input, {{"axis", first}}));
  draft.finish = [&draft, shape = graph.output(draft.add("Shape", input))](ir::OperandId flat) {
    std::vector<ir::Attribute> given;
    if (draft.target >= 14) given.push_back({"allowzero", std::int64_t{1}});
    return draft.graph.output(draft.add("Reshape", std::array{flat, shape}, std::move(given)));
  };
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
  require(classes > 0, "there are no classes");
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

}  // namespace

std::vector<Operator> softmax_family() {
  return {
      {"Hardmax", {along_axis, 0}, over_classes<hardmax>, {{13, softmax_13}}},
      {"LogSoftmax", {along_axis, 0}, over_classes<log_softmax>, {{13, softmax_13}}},
      {"NegativeLogLikelihoodLoss", {infer_loss, 0}, [](Step& step) { negative_log_likelihood(step, step.input(0)); }},
      {"Softmax", {along_axis, 0}, over_classes<softmax>, {{13, softmax_13}}},
      {"SoftmaxCrossEntropyLoss", {infer_loss, 0}, cross_entropy},
  };
}

}  // namespace regraft::onnx::operators
