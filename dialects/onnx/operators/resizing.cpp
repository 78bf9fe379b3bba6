// The operators that sample an image at other positions.
#include "dialects/onnx/operators/resizing.hpp"

#include <algorithm>
#include <cmath>

#include "dialects/onnx/file/node.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include "dialects/onnx/operators/rows.hpp"

namespace regraft::onnx::infer {
namespace {

constexpr std::size_t kSizes = 3;

/// Empty if they are not given, and nothing if they are unknown.
std::optional<std::vector<float>> given_scales(const Call& call) {
  const std::size_t position = call.since() < 11 ? 1 : 2;
  if (!call.has(position)) return call.reals("scales");
  const Tensor* tensor = call.constant(position);
  if (tensor == nullptr) return std::nullopt;
  std::vector<float> scales(tensor->size());
  for (std::int64_t at = 0; at < tensor->size(); ++at) scales[at] = static_cast<float>(tensor->number(at));
  return scales;
}

Dim scaled(const Call& call, Dim size, float scale) {
  constexpr float kLargest = 0x1p24F;
  require(scale > 0 && scale < kLargest, Error::Kind::undefined, "a scale is out of range");
  if (scale == 1) return size;
  if (size.is_static()) {
    const float product = scale * static_cast<float>(size.value());
    return product < kLargest ? static_cast<std::int64_t>(product) : call.undecided();
  }
  // The reciprocal of a divisor of the size gives the quotient, unless it was rounded down.
  if (const float divisor = std::round(1 / scale);
      divisor > 1 && divisor < kLargest && scale == 1 / divisor && static_cast<double>(scale) * divisor >= 1) {
    if (const auto quotient = call.shapes().divide_exactly(size, static_cast<std::int64_t>(divisor))) return *quotient;
  }
  // Only a scale with few digits multiplies without rounding.
  constexpr std::int64_t kDenominator = 16;
  const float numerator = scale * kDenominator;
  if (numerator != std::floor(numerator)) return call.undecided();
  return call.divide(call.shapes().multiply(size, static_cast<std::int64_t>(numerator)), kDenominator);
}

void scale_to_sizes(const Call& call, std::vector<Scaling>& axes, const Dims& sizes) {
  require(sizes.size() == axes.size(), "`sizes` must have an entry for each axis");
  bool is_static = true;
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const Dim input = call.dims(0)[axes[at].axis];
    is_static &= input.is_static() && sizes[at].is_static() && input != 0;
    axes[at].output = sizes[at];
    axes[at].scale = input.value() == 0 ? 1 : static_cast<float>(sizes[at].value()) / static_cast<float>(input.value());
  }
  const std::string_view policy = call.text("keep_aspect_ratio_policy", "stretch");
  if (policy == "stretch") return;
  const auto [least, most] = std::ranges::minmax(axes, {}, &Scaling::scale);
  const float scale = policy == "not_larger" ? least.scale : most.scale;
  for (Scaling& axis : axes) {
    const float size = std::round(scale * static_cast<float>(call.dims(0)[axis.axis].value()));
    axis.scale = scale;
    axis.output = is_static && std::abs(size) < 0x1p24F ? static_cast<std::int64_t>(size) : call.undecided();
  }
}

void resize(Call& call) {
  Dims dims = call.copy_dims(0);
  for (const Scaling& scaling : scalings(call)) dims[scaling.axis] = scaling.output;
  call.set_shape(std::move(dims));
}

void roi_align(Call& call) {
  call.set_shape({call.dims(1, 2)[0], call.dims(0, 4)[1], call.integer("output_height"), call.integer("output_width")});
}

void grid_sample(Call& call) {
  const std::span<const Dim> grid = call.dims(1, 3);
  Dims dims{call.unify(call.dims(0, 3)[0], grid[0]), call.dims(0)[1]};
  dims.insert(dims.end(), grid.begin() + 1, grid.end() - 1);
  call.set_shape(std::move(dims));
}

}  // namespace

std::vector<Scaling> scalings(const Call& call) {
  const std::span<const Dim> dims = call.dims(0, 1);
  std::vector<Scaling> axes;
  for (const std::size_t axis : normalize_axes(call.integers("axes", first_integers(dims.size())), dims.size())) {
    axes.push_back({.axis = axis, .output = call.undecided()});
  }
  const std::optional<Dims> sizes = call.list("sizes", kSizes);
  if (!sizes) return axes;
  if (!sizes->empty()) {
    scale_to_sizes(call, axes, *sizes);
    return axes;
  }
  const std::optional<std::vector<float>> scales = given_scales(call);
  // The specification scales the cropped region, and ONNX Runtime the whole input.
  if (!scales || call.text("coordinate_transformation_mode") == "tf_crop_and_resize") return axes;
  require(scales->size() == axes.size(), "`scales` must have an entry for each axis");
  for (std::size_t at = 0; at < axes.size(); ++at) {
    axes[at].scale = (*scales)[at];
    axes[at].output = scaled(call, dims[axes[at].axis], axes[at].scale);
  }
  return axes;
}

}  // namespace regraft::onnx::infer

namespace regraft::onnx::upgrade {
namespace {

void grid_sample_20(Draft& draft) {
  if (const std::optional<std::string> mode = take<std::string>(draft, "mode")) {
    draft.attributes.push_back({"mode", mode->starts_with("bi") ? mode->substr(2) : *mode});
  }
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
  draft.inputs.insert(draft.inputs.begin() + 1, ir::OperandId::none);
  if (draft.target < 13) set_input(draft, 1, tensor_from(std::vector<float>{}), "roi");
}

void resize_13(Draft& draft) {
  if (text(draft, "coordinate_transformation_mode") == "tf_half_pixel_for_nn") {
    throw Error("`tf_half_pixel_for_nn` no longer exists");
  }
  for (ir::OperandId& input : std::span(draft.inputs).subspan(1)) {
    if (const Tensor* tensor = draft.graph.constant(input); tensor != nullptr && tensor->size() == 0)
      input = ir::OperandId::none;
  }
}

}  // namespace
}  // namespace regraft::onnx::upgrade

namespace regraft::onnx::operators {
namespace {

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

}  // namespace

std::vector<Operator> resizing_family() {
  return {
      {"GridSample", {infer::grid_sample, 2}, nullptr, {{20, upgrade::grid_sample_20}}},
      {"Resize", {infer::resize}, resize, {{11, upgrade::resize_11}, {13, upgrade::resize_13}}},
      {"RoiAlign",
       {infer::roi_align, 2},
       nullptr,
       {{16,
         [](upgrade::Draft& draft) {
           draft.attributes.push_back({"coordinate_transformation_mode", "output_half_pixel"});
         }}}},
      {"Upsample", {infer::resize}, resize, {{10, [](upgrade::Draft& draft) { draft.spelling = "Resize"; }}}},
  };
}

}  // namespace regraft::onnx::operators
