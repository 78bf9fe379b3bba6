// Where Resize takes each position of its result from.
#include <cmath>

#include "dialects/onnx/operators/resizing.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx::infer {
namespace {

/// In single precision, as in ONNX Runtime, since the last bit can decide which neighbour is nearest.
struct Axis {
  float input;
  float output;
  float scale;
  float crop_start = 0;
  float crop_end = 1;
};

float source_position(std::string_view mode, const Axis& axis, float at) {
  const float centred = ((at + 0.5F) / axis.scale) - 0.5F;
  if (mode == "half_pixel") return centred;
  if (mode == "asymmetric") return at / axis.scale;
  if (mode == "pytorch_half_pixel") return axis.output > 1 ? centred : 0;
  if (mode == "tf_half_pixel_for_nn") return (at + 0.5F) / axis.scale;
  if (mode == "half_pixel_symmetric")
    return (axis.input / 2 * (1 - (axis.output / (axis.scale * axis.input)))) + centred;
  const float last = axis.input - 1;
  if (mode == "align_corners") {
    // The specification divides by the scaled size, and ONNX Runtime by that size rounded down.
    require(std::abs((axis.scale * axis.input) - axis.output) < 1e-3F, Error::Kind::runtimes_differ,
            "the specification and ONNX Runtime differ on `align_corners` with a fractional size");
    return axis.output > 1 ? at * last / (axis.output - 1) : 0;
  }
  require(mode == "tf_crop_and_resize", "the coordinate transformation is unknown");
  if (axis.output <= 1) return 0.5F * (axis.crop_start + axis.crop_end) * last;
  return (axis.crop_start * last) + (at * (axis.crop_end - axis.crop_start) * last / (axis.output - 1));
}

float nearest(const Call& call, float position, float scale) {
  const std::string_view mode = call.text("nearest_mode", scale < 1 ? "ceil" : "floor");
  if (mode == "floor") return std::floor(position);
  if (mode == "ceil") return std::ceil(position);
  if (mode == "round_prefer_ceil") return std::floor(position + 0.5F);
  require(mode == "round_prefer_floor", "`nearest_mode` is unknown");
  return std::ceil(position - 0.5F);
}

double cubic_weight(double distance, double a) {
  if (distance <= 1) return (((a + 2) * distance) - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

Sample interpolate(const Call& call, const Axis& axis, double position) {
  const bool is_cubic = call.text("mode") == "cubic";
  require(is_cubic || call.text("mode") == "linear", "`mode` is unknown");
  const double squeeze = call.flag("antialias") ? std::min(axis.scale, 1.0F) : 1;
  const double radius = (is_cubic ? 2 : 1) / squeeze;
  const auto size = static_cast<std::int64_t>(axis.input);
  Sample sample;
  double total = 0;
  for (auto at = static_cast<std::int64_t>(std::ceil(position - radius)); static_cast<double>(at) < position + radius;
       ++at) {
    const double distance = std::abs(static_cast<double>(at) - position) * squeeze;
    const double weight = is_cubic ? cubic_weight(distance, call.real("cubic_coeff_a")) : 1 - distance;
    if (weight == 0 || (call.flag("exclude_outside") && (at < 0 || at >= size))) continue;
    sample.taps.emplace_back(std::clamp<std::int64_t>(at, 0, size - 1), weight);
    total += weight;
  }
  for (auto& [at, weight] : sample.taps) weight /= total;
  return sample;
}

}  // namespace

std::vector<Sample> samples(const Call& call, std::size_t number) {
  const std::vector<Scaling> all = scalings(call);
  const Scaling& scaling = all[number];
  const std::int64_t size = call.dims(0)[scaling.axis].value();
  const std::int64_t count = scaling.output.value();
  require(size > 0 || count == 0, "an empty axis cannot be resized");
  Axis axis{static_cast<float>(size), static_cast<float>(count), scaling.scale};
  const std::string_view mode = call.text("coordinate_transformation_mode", "asymmetric");
  const bool crops = mode == "tf_crop_and_resize";
  if (crops) {
    const Tensor* region = call.constant(1);
    if (region == nullptr || region->size() != 2 * std::ssize(all))
      throw Error("`roi` must have two entries for each axis");
    axis.crop_start = static_cast<float>(region->number(static_cast<std::int64_t>(number)));
    axis.crop_end = static_cast<float>(region->number(static_cast<std::int64_t>(all.size() + number)));
  }
  std::vector<Sample> result(count);
  for (std::int64_t at = 0; at < count; ++at) {
    // ONNX Runtime leaves an axis of scale 1 as it is.
    const float position =
        source_position(axis.scale == 1 && !crops ? "asymmetric" : mode, axis, static_cast<float>(at));
    if (crops && !(position >= 0 && position <= axis.input - 1)) {
      result[at].is_outside = true;
    } else if (call.text("mode") == "nearest") {
      const auto chosen = static_cast<std::int64_t>(nearest(call, position, axis.scale));
      result[at].taps = {{std::clamp<std::int64_t>(chosen, 0, size - 1), 1}};
    } else {
      result[at] = interpolate(call, axis, position);
    }
  }
  return result;
}

}  // namespace regraft::onnx::infer
