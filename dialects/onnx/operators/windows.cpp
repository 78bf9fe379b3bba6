#include "dialects/onnx/operators/windows.hpp"

#include <utility>

namespace regraft::onnx::operators {
namespace {

/// An attribute with `count` entries, each `least` by default and never less.
Extents per_axis(const Call& call, std::string_view name, std::size_t count, std::int64_t least) {
  Extents values = call.integers(name, Extents(count, least));
  const auto fits = [&](std::int64_t value) { return value >= least && value <= INT32_MAX; };
  if (values.size() != count || !std::ranges::all_of(values, fits)) throw Error("`{}` does not fit the input", name);
  return values;
}

/// As the attributes give them, with no output size yet.
std::vector<Window> declared_windows(const Call& call, std::span<const Dim> kernel) {
  const std::size_t count = call.dims(0, 3).size() - 2;
  require(kernel.size() == count, "the kernel does not fit the input");
  const Extents strides = per_axis(call, "strides", count, 1);
  const Extents dilations = per_axis(call, "dilations", count, 1);
  const Extents pads = per_axis(call, "pads", 2 * count, 0);
  const Extents spelled = per_axis(call, "kernel_shape", count, 1);
  const std::string_view mode = call.text("auto_pad", "NOTSET");  // Operators of other dialects may lack it.
  require(mode == "NOTSET" || mode == "VALID" || mode == "SAME_UPPER" || mode == "SAME_LOWER", "`auto_pad` is unknown");
  require(mode == "NOTSET" || pads == Extents(2 * count, 0), "`pads` and `auto_pad` exclude each other");
  std::vector<Window> windows;
  for (std::size_t axis = 0; axis < count; ++axis) {
    const Dim size = call.spells("kernel_shape") ? call.unify(kernel[axis], spelled[axis]) : kernel[axis];
    require(size != 0, "the kernel is empty");
    windows.push_back({size, strides[axis], dilations[axis], pads[axis], pads[count + axis]});
  }
  return windows;
}

Dim reach(Shapes& shapes, const Window& window) {
  return shapes.add(shapes.multiply(shapes.subtract(window.kernel, 1), window.dilation), 1);
}

/// The size that `count` windows cover.
Dim coverage(Shapes& shapes, const Window& window, Dim count) {
  return shapes.add(shapes.multiply(shapes.subtract(count, 1), window.stride), reach(shapes, window));
}

void share_padding(const Call& call, Window& window, Dim total) {
  window.before = call.divide(total, 2);
  window.after = call.shapes().subtract(total, window.before);
  if (call.text("auto_pad") != "SAME_UPPER") std::swap(window.before, window.after);
}

void slide(const Call& call, Window& window, Dim input) {
  Shapes& shapes = call.shapes();
  if (pads_to_same(call)) {
    window.output = call.divide_up(input, window.stride);
    share_padding(call, window, shapes.maximum(shapes.subtract(coverage(shapes, window, window.output), input), 0));
    return;
  }
  const Dim end = shapes.add(input, window.before);
  const Dim room = shapes.subtract(shapes.add(end, window.after), reach(shapes, window));
  if (call.flag("ceil_mode")) {
    // No window starts in the padding at the end.
    window.output =
        shapes.add(call.divide_up(shapes.minimum(room, shapes.subtract(end, window.stride)), window.stride), 1);
  } else {
    window.output = shapes.add(call.divide(room, window.stride), 1);
  }
  if (shapes.proved_less(room, 0)) window.output = call.undecided();
}

std::vector<Window> slid_windows(const Call& call, std::span<const Dim> kernel) {
  std::vector<Window> windows = declared_windows(call, kernel);
  for (std::size_t axis = 0; axis < windows.size(); ++axis) slide(call, windows[axis], call.dims(0)[axis + 2]);
  return windows;
}

/// Where ONNX Runtime's pools depart from the windows that the specification describes.
Dim pooled_size(const Call& call, const Window& window, Dim input) {
  Shapes& shapes = call.shapes();
  // It overlooks dilations, and pads by a negative amount where the windows leave gaps.
  if (pads_to_same(call)) {
    return window.dilation > 1 || window.stride - 1 > window.kernel.value() ? call.undecided() : window.output;
  }
  if (call.flag("ceil_mode")) return call.text("auto_pad") == "VALID" ? call.undecided() : window.output;
  // It rounds toward zero, so an input that is a little too small still gets one window. An empty one is an error.
  const Dim needed = shapes.subtract(reach(shapes, window), shapes.add(window.before, window.after));
  if (call.is_undecided(window.output) || needed.value() <= 1) return window.output;
  return shapes.add(shapes.divide_toward_zero(shapes.subtract(input, needed), window.stride).value(), 1);
}

}  // namespace

bool pads_to_same(const Call& call) { return call.text("auto_pad").starts_with("SAME"); }

void set_windowed(Call& call, Dim channels, const std::vector<Window>& windows) {
  Dims dims{call.dims(0)[0], channels};
  for (const Window& window : windows) dims.push_back(window.output);
  call.set_shape(std::move(dims));
}

std::vector<Window> convolution_windows(const Call& call, std::size_t weights) {
  return slid_windows(call, call.dims(weights, 3).subspan(2));
}

std::vector<Window> pool_windows(const Call& call) {
  const Extents kernel = call.integers("kernel_shape");
  std::vector<Window> windows = slid_windows(call, Dims(kernel.begin(), kernel.end()));
  for (std::size_t axis = 0; axis < windows.size(); ++axis) {
    windows[axis].output = pooled_size(call, windows[axis], call.dims(0)[axis + 2]);
  }
  return windows;
}

std::vector<Window> transposed_windows(const Call& call) {
  Shapes& shapes = call.shapes();
  std::vector<Window> windows = declared_windows(call, call.dims(1, 3).subspan(2));
  const Extents extra = per_axis(call, "output_padding", windows.size(), 0);
  const Extents asked = call.integers("output_shape");
  require(asked.empty() || asked.size() == windows.size() || asked.size() == windows.size() + 2,
          "`output_shape` does not fit the input");
  for (std::size_t axis = 0; axis < windows.size(); ++axis) {
    Window& window = windows[axis];
    const Dim input = call.dims(0)[axis + 2];
    const Dim full = shapes.add(coverage(shapes, window, input), extra[axis]);
    if (asked.empty() && !pads_to_same(call)) {
      window.output = shapes.subtract(full, shapes.add(window.before, window.after));
      continue;
    }
    window.output = asked.empty() ? shapes.multiply(input, window.stride) : asked[asked.size() - windows.size() + axis];
    share_padding(call, window, shapes.maximum(shapes.subtract(full, window.output), 0));
    // ONNX Runtime never pads by a negative amount to reach the size that `auto_pad` asks for.
    if (asked.empty() && !shapes.proved_at_most(window.output, full)) window.output = call.undecided();
  }
  return windows;
}

}  // namespace regraft::onnx::operators
