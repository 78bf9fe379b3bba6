// The axes and scales of Resize and Upsample, whose inputs differ from version to version.
#pragma once

#include "dialects/onnx/operators/call.hpp"

namespace regraft::onnx::infer {

struct Scaling {
  std::size_t axis = 0;
  float scale = 1;  ///< Meaningful if the sizes are static.
  Dim output;
};

/// One for each axis that the operator names, in its order.
std::vector<Scaling> scalings(const Call& call);

/// One position of the result along an axis, as a weighted sum of the input's positions.
struct Sample {
  std::vector<std::pair<std::int64_t, double>> taps;
  bool is_outside = false;  ///< It takes the `extrapolation_value` instead.
};

/// One for each position along the axis that is `scalings(call)[number]`. Requires static shapes and a constant `roi`.
std::vector<Sample> samples(const Call& call, std::size_t number);

}  // namespace regraft::onnx::infer
