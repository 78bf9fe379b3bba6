// Which elements the windows of a convolution or a pool cover.
#pragma once

#include "dialects/onnx/operators/step.hpp"
#include "dialects/onnx/operators/windows.hpp"

namespace regraft::onnx::operators {

constexpr std::int64_t kPadding = -1;
/// Past the padding, where only a window of `ceil_mode` reaches.
constexpr std::int64_t kOverhang = -2;

/// What every window covers of one channel.
struct WindowCoverage {
  std::int64_t taps = 1;
  std::int64_t windows = 1;
  Extents positions{0};  ///< By tap and then by window.

  [[nodiscard]] std::int64_t at(std::int64_t tap, std::int64_t window) const {
    return positions[(tap * windows) + window];
  }
};

/// The windows slide over a tensor of the shape `covered`, and there is one for each position of `counted`.
WindowCoverage cover(const std::vector<Window>& axes, const Extents& covered, const Extents& counted);

}  // namespace regraft::onnx::operators
