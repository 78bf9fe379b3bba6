#include "dialects/onnx/file/upgrade_steps.hpp"

#include <algorithm>
#include <array>
#include <cfloat>

#include "dialects/onnx/file/node.hpp"
#include "ir/editor.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using namespace ir;
using Integers = std::vector<std::int64_t>;

/// Removes the attribute.
template <class T>
std::optional<T> take(Draft& draft, std::string_view name) {
  const auto found = std::ranges::find(draft.attributes, name, &Attribute::name);
  if (found == draft.attributes.end()) return std::nullopt;
  T value = std::get<T>(std::move(found->value));
  draft.attributes.erase(found);
  return value;
}

std::string_view text(const Draft& draft, std::string_view name) {
  const auto* given = std::get_if<std::string>(find(draft.attributes, name));
  return given == nullptr ? std::string_view() : *given;
}

OperandId constant(const Draft& draft, Tensor tensor, std::string_view role) {
  Graph& graph = draft.graph;
  const OperandId value = graph.add_constant(graph.tensors().intern(std::move(tensor)));
  graph.set_name(value,
                 graph.add_name(std::string(graph.name(graph.output(draft.original))) + '_' + std::string(role)));
  return value;
}

void set_input(Draft& draft, std::size_t position, Tensor tensor, std::string_view role) {
  if (draft.inputs.size() <= position) draft.inputs.resize(position + 1, OperandId::none);
  draft.inputs[position] = constant(draft, std::move(tensor), role);
}

template <class T>
void move_to_input(Draft& draft, std::string_view name, std::size_t position) {
  if (const std::optional<T> value = take<T>(draft, name)) set_input(draft, position, tensor_from(*value), name);
}

/// A scalar of the first input's type.
void set_scalar_input(Draft& draft, std::size_t position, double value, std::string_view role) {
  const ElementType element = draft.graph.type(draft.inputs[0]).element;
  if (element == ElementType::unknown) throw Error("the element type of its input is unknown");
  set_input(draft, position, Tensor::from_numbers(element, {}, std::array{value}), role);
}

/// Refuses if one from `first` on is read.
void drop_outputs(Draft& draft, std::uint32_t first, std::string_view reason) {
  for (std::uint32_t position = first; position < draft.output_count; ++position) {
    if (draft.graph[draft.graph.output(draft.original, position)].use_count > 0) throw Error("{}", reason);
  }
  draft.output_count = first;
}

void axes_to_input(Draft& draft) {
  // As an attribute, an empty list means the same as none.
  const Integers axes = take<Integers>(draft, "axes").value_or(Integers{});
  if (!axes.empty() || draft.spelling == "Unsqueeze") set_input(draft, 1, tensor_from(axes), "axes");
}

void batch_normalization_9(Draft& draft) {
  if (take<std::int64_t>(draft, "spatial") == 0) throw Error("`spatial = 0` no longer exists");
}

void batch_normalization_14(Draft& draft) {
  if (draft.output_count == 1) return;
  drop_outputs(draft, 3, "its saved mean and variance no longer exist");
  if (draft.graph[draft.original].output_count < 3) throw Error("it has a running mean but no running variance");
  draft.attributes.push_back({"training_mode", std::int64_t{1}});
}

void clip_11(Draft& draft) {
  // The old defaults are the limits of f32, and the new ones those of the element type.
  const bool is_wider = draft.graph.type(draft.inputs[0]).element == ElementType::f64;
  const std::optional<float> low = take<float>(draft, "min");
  const std::optional<float> high = take<float>(draft, "max");
  if (low || is_wider) set_scalar_input(draft, 1, low.value_or(-FLT_MAX), "min");
  if (high || is_wider) set_scalar_input(draft, 2, high.value_or(FLT_MAX), "max");
}

void dft_20(Draft& draft) { set_input(draft, 2, tensor_from(take<std::int64_t>(draft, "axis").value_or(1)), "axis"); }

void erf_13(Draft& draft) {
  if (is_integer(draft.graph.type(draft.inputs[0]).element)) throw Error("it no longer takes integers");
}

void grid_sample_20(Draft& draft) {
  if (const std::optional<std::string> mode = take<std::string>(draft, "mode")) {
    draft.attributes.push_back({"mode", mode->starts_with("bi") ? mode->substr(2) : *mode});
  }
}

/// ONNX's checker cannot expand the operator without them.
void mean_variance_normalization_13(Draft& draft) {
  draft.attributes.push_back({"axes", take<Integers>(draft, "axes").value_or(Integers{0, 2, 3})});
}

/// The old coefficients are no longer the default.
void hamming_window_29(Draft& draft) {
  draft.attributes.push_back({"alpha", 25.0F / 46});
  draft.attributes.push_back({"beta", 21.0F / 46});
}

void pad_11(Draft& draft) {
  move_to_input<Integers>(draft, "pads", 1);
  const float value = take<float>(draft, "value").value_or(0);
  if (!identical(value, 0.0F)) set_scalar_input(draft, 2, value, "value");
}

/// The old form rounds up along an axis that shrinks, and down along any other.
std::string nearest_mode(const Draft& draft) {
  if (draft.graph.kind_of(draft.original).spelling == "Upsample") return "floor";
  const Tensor* scales = draft.graph.constant(draft.inputs[1]);
  bool grows = scales == nullptr;
  bool shrinks = scales == nullptr;
  for (std::int64_t axis = 0; scales != nullptr && axis < scales->size(); ++axis) {
    grows |= scales->number(axis) > 1;
    shrinks |= scales->number(axis) < 1;
  }
  if (grows && shrinks)
    throw Error("its rounding depends on scales that are not constant, or that both grow and shrink");
  return shrinks ? "ceil" : "floor";
}

void resize_11(Draft& draft) {
  if (text(draft, "mode") != "linear") draft.attributes.push_back({"nearest_mode", nearest_mode(draft)});
  draft.attributes.push_back({"coordinate_transformation_mode", "asymmetric"});
  draft.inputs.insert(draft.inputs.begin() + 1, OperandId::none);
  if (draft.target < 13) set_input(draft, 1, tensor_from(std::vector<float>{}), "roi");
}

void resize_13(Draft& draft) {
  if (text(draft, "coordinate_transformation_mode") == "tf_half_pixel_for_nn") {
    throw Error("`tf_half_pixel_for_nn` no longer exists");
  }
  for (OperandId& input : std::span(draft.inputs).subspan(1)) {
    if (const Tensor* tensor = draft.graph.constant(input); tensor != nullptr && tensor->size() == 0)
      input = OperandId::none;
  }
}

void slice_10(Draft& draft) {
  move_to_input<Integers>(draft, "starts", 1);
  move_to_input<Integers>(draft, "ends", 2);
  move_to_input<Integers>(draft, "axes", 3);
}

/// The one axis from `first` on whose size may not be 1, if there is at most one.
std::optional<std::int64_t> only_axis(const Shapes& shapes, ShapeId shape, std::int64_t first) {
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
  const Graph& graph = draft.graph;
  const std::array input{draft.inputs[0]};
  const std::int64_t first = take<std::int64_t>(draft, "axis").value_or(1);
  const std::optional<std::int64_t> axis = only_axis(graph.shapes(), graph.type(input[0]).shape, first);
  draft.attributes.push_back({"axis", axis.value_or(-1)});
  if (axis) return;
  draft.inputs[0] = graph.output(draft.add("Flatten", input, {{"axis", first}}));
  draft.finish = [&draft, shape = graph.output(draft.add("Shape", input))](OperandId flat) {
    std::vector<Attribute> given;
    if (draft.target >= 14) given.push_back({"allowzero", std::int64_t{1}});
    return draft.graph.output(draft.add("Reshape", std::array{flat, shape}, std::move(given)));
  };
}

void split_18(Draft& draft) {
  if (draft.inputs.size() == 1) draft.attributes.push_back({"num_outputs", std::int64_t{draft.output_count}});
}

void top_k_10(Draft& draft) { set_input(draft, 1, tensor_from(Integers{take<std::int64_t>(draft, "k").value()}), "k"); }

constexpr auto kSteps = std::to_array<UpgradeStep>({
    {9, "BatchNormalization", batch_normalization_9},
    {9, "Scan", [](Draft&) { throw Error("its batch axis no longer exists"); }},
    {9, "Upsample", [](Draft& draft) { move_to_input<std::vector<float>>(draft, "scales", 1); }},
    {10, "Dropout", [](Draft& draft) { drop_outputs(draft, 1, "its mask now has another type"); }},
    {10, "Slice", slice_10},
    {10, "TopK", top_k_10},
    {10, "Upsample", [](Draft& draft) { draft.spelling = "Resize"; }},
    {11, "Clip", clip_11},
    {11, "Pad", pad_11},
    {11, "Resize", resize_11},
    {11, "Scatter", [](Draft& draft) { draft.spelling = "ScatterElements"; }},
    {12, "Dropout", [](Draft& draft) { move_to_input<float>(draft, "ratio", 1); }},
    {13, "Erf", erf_13},
    {13, "Hardmax", softmax_13},
    {13, "LogSoftmax", softmax_13},
    {13, "MeanVarianceNormalization", mean_variance_normalization_13},
    {13, "ReduceSum", axes_to_input},
    {13, "Resize", resize_13},
    {13, "Softmax", softmax_13},
    {13, "Split", [](Draft& draft) { move_to_input<Integers>(draft, "split", 1); }},
    {13, "Squeeze", axes_to_input},
    {13, "Unsqueeze", axes_to_input},
    {14, "BatchNormalization", batch_normalization_14},
    {16, "RoiAlign",
     [](Draft& draft) { draft.attributes.push_back({"coordinate_transformation_mode", "output_half_pixel"}); }},
    {18, "ReduceL1", axes_to_input},
    {18, "ReduceL2", axes_to_input},
    {18, "ReduceLogSum", axes_to_input},
    {18, "ReduceLogSumExp", axes_to_input},
    {18, "ReduceMax", axes_to_input},
    {18, "ReduceMean", axes_to_input},
    {18, "ReduceMin", axes_to_input},
    {18, "ReduceProd", axes_to_input},
    {18, "ReduceSumSquare", axes_to_input},
    {18, "Split", split_18},
    {20, "DFT", dft_20},
    {20, "GridSample", grid_sample_20},
    {29, "HammingWindow", hamming_window_29},
});
static_assert(std::ranges::is_sorted(kSteps, {}, &UpgradeStep::version));

}  // namespace

OperatorId Draft::add(std::string_view op_type, std::span<const OperandId> operands, std::vector<Attribute> given,
                      std::uint32_t results) const {
  const OperatorId id = ir::Editor(graph).stage(
      {graph.kind("", op_type), operands, graph.attribute_table().intern(given), results, graph[original].region});
  ir::Editor(graph).link(id, graph[original].rank);
  graph.set_name(graph.output(id),
                 graph.add_name(std::string(graph.name(graph.output(original))) + '_' + std::string(op_type)));
  return id;
}

std::span<const UpgradeStep> upgrade_steps() { return kSteps; }

}  // namespace regraft::onnx
