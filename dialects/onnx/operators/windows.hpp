// The sliding windows of convolutions and pools.
#pragma once

#include "dialects/onnx/operators/call.hpp"

namespace regraft::onnx::infer {

/// One spatial axis. Position `p` of the window that starts at `w` covers `w * stride + p * dilation - before`.
struct Window {
  Dim kernel;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  Dim before;
  Dim after;
  Dim output;
};

/// Of Conv and its quantised forms, whose weights are the given input.
std::vector<Window> convolution_windows(const Call& call, std::size_t weights);
/// Of ConvTranspose, in which the windows slide over the result.
std::vector<Window> transposed_windows(const Call& call);
std::vector<Window> pool_windows(const Call& call);

bool pads_to_same(const Call& call);
void set_windowed(Call& call, Dim channels, const std::vector<Window>& windows);

}  // namespace regraft::onnx::infer
