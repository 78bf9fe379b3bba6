#include "dialects/onnx/operators/coverage.hpp"

namespace regraft::onnx::operators {
namespace {

WindowCoverage with_axis(const WindowCoverage& outer, const Window& axis, std::int64_t size, std::int64_t count) {
  const std::int64_t kernel = axis.kernel.value();
  WindowCoverage whole{bounded_count(Extents{outer.taps, kernel}), outer.windows * count, {}};
  whole.positions.reserve(bounded_count(Extents{whole.taps, whole.windows}));
  for (std::int64_t tap = 0; tap < whole.taps; ++tap) {
    for (std::int64_t window = 0; window < whole.windows; ++window) {
      const std::int64_t row = outer.at(tap / kernel, window / count);
      std::int64_t column = (window % count * axis.stride) + (tap % kernel * axis.dilation) - axis.before.value();
      if (column < 0 || column >= size) column = column < size + axis.after.value() ? kPadding : kOverhang;
      whole.positions.push_back(row < 0 || column < 0 ? std::min(row, column) : (row * size) + column);
    }
  }
  return whole;
}

}  // namespace

WindowCoverage cover(const std::vector<Window>& axes, const Extents& covered, const Extents& counted) {
  WindowCoverage coverage;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    coverage = with_axis(coverage, axes[axis], covered[axis + 2], counted[axis + 2]);
  }
  return coverage;
}

}  // namespace regraft::onnx::operators
