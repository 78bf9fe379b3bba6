// Where a sliding window finds its elements, for pools and convolutions alike.
#pragma once

#include "backends/rocm/operators/definition.hpp"
#include "dialects/onnx/operators/windows.hpp"

namespace regraft::rocm {

/// The spatial axes of an operator whose first input is `[batch, channels, spatial...]`.
class Windows {
 public:
  /// One position in one window.
  struct Tap {
    Expr at;         ///< Within a plane of the input, even if the tap is not.
    Expr is_inside;  ///< Of the input.
    Expr is_padded;  ///< Inside the input and its padding, past which a window reaches under `ceil_mode`.
  };

  Windows(const Operation& operation, std::vector<onnx::infer::Window> axes);

  [[nodiscard]] Size taps() const { return count_of(kernel_); }
  [[nodiscard]] Size input_plane() const { return count_of(input_); }
  [[nodiscard]] Size output_plane() const { return count_of(output_); }

  /// For a position within a plane of the result, and one within the window.
  [[nodiscard]] Tap tap(Expr window, Expr step) const;
  /// The same where the windows slide over the result, as in a transposed convolution.
  [[nodiscard]] Tap transposed_tap(Expr window, Expr step) const;

 private:
  std::vector<onnx::infer::Window> axes_;
  Shape before_;
  Shape after_;
  Shape kernel_;
  Shape input_;
  Shape output_;
};

}  // namespace regraft::rocm
