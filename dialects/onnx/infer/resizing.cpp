#include "dialects/onnx/infer/resizing.hpp"

#include <array>
#include <cmath>

#include "dialects/onnx/infer/rules.hpp"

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

void center_crop_pad(Call& call) {
  Dims dims = call.copy_dims(0);
  const std::vector<std::size_t> axes = normalize_axes(call.integers("axes", first_integers(dims.size())), dims.size());
  const Dims sizes = call.list("shape", 1).value_or(Dims(axes.size(), call.undecided()));
  require(sizes.size() == axes.size(), "`shape` must have an entry for each axis");
  for (std::size_t at = 0; at < axes.size(); ++at) dims[axes[at]] = sizes[at];
  call.set_shape(std::move(dims));
}

constexpr auto kRules =
    std::to_array<Rule>({{"CenterCropPad", center_crop_pad}, {"Resize", resize}, {"Upsample", resize}});

}  // namespace

std::span<const Rule> resizing_rules() { return kRules; }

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
