// The operators that rearrange elements by their positions alone.
#include "dialects/onnx/infer/views.hpp"

#include "dialects/onnx/eval/kernels.hpp"

namespace regraft::eval {
namespace {

void view(Step& step) { step.give(step.input(0)); }

/// Inference has found every element.
void from_contents(Step& step) { step.give(infer::static_extents(step, step.results()[0].contents)); }

/// Exporters leave a Transpose on most weights, so folding those at once would copy nearly the whole model.
void transpose(Step& step) {
  constexpr std::size_t kSmallestDeferred = std::size_t{1} << 16U;
  const Tensor source = step.cells(0);
  const Layout layout = infer::transpose_layout(step);
  if (source.type() != step.element() || source.bytes().size() < kSmallestDeferred)
    return step.give(read(source, layout));
  step.give(Tensor::deferred(source.type(), layout.extents, [source, layout](std::span<std::byte> target) {
    copy(source, layout, target, Layout::dense(layout.extents));
  }));
}

void slice(Step& step) { step.give(read(step.cells(0), infer::slice_layout(step))); }
void expand(Step& step) { step.give(broadcast(step.cells(0), step.shape())); }

void tile(Step& step) {
  const Layout source = Layout::dense(step.input_shape(0));
  Layout tiled;
  for (std::size_t axis = 0; axis < source.extents.size(); ++axis) {
    tiled.extents.insert(tiled.extents.end(), {step.shape()[axis] / source.extents[axis], source.extents[axis]});
    tiled.strides.insert(tiled.strides.end(), {0, source.strides[axis]});
  }
  step.give(read(step.cells(0), tiled));
}

void concat(Step& step) {
  std::vector<Tensor> parts;
  parts.reserve(step.input_count());
  for (std::size_t position = 0; position < step.input_count(); ++position) parts.push_back(step.cells(position));
  step.give(concatenate(parts, step.axis(step.rank(0))));
}

void split(Step& step) {
  const Tensor whole = step.cells(0);
  const std::size_t axis = step.axis(step.rank(0), 0);
  std::int64_t start = 0;
  for (std::size_t result = 0; result < step.results().size(); ++result) {
    const std::int64_t length = infer::static_extents(step, step.results()[result].shape)[axis];
    step.give(read(whole, Layout::dense(whole.shape()).cut(axis, start, length)), result);
    start += length;
  }
}

/// The input moved by `shifts`, over a background of one element.
Tensor place(const Tensor& input, const Extents& shifts, const Tensor& background, const Extents& shape) {
  const Buffer target(input.type(), shape);
  Layout from = Layout::dense(input.shape());
  Layout to = Layout::dense(shape);
  copy(background, Layout::broadcast({}, shape), target.bytes(), to);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t shift = std::clamp(shifts[axis], -input.shape()[axis], shape[axis]);
    const std::int64_t first = std::max<std::int64_t>(shift, 0);
    const std::int64_t length = std::min(input.shape()[axis] + shift, shape[axis]) - first;
    from.cut(axis, first - shift, length);
    to.cut(axis, first, length);
  }
  copy(input, from, target.bytes(), to);
  return target.tensor();
}

/// Where a padded axis takes a position from, given as an offset from the input's first.
std::int64_t padding_source(std::string_view mode, std::int64_t at, std::int64_t size) {
  if (at >= 0 && at < size) return at;
  std::int64_t source = at < 0 ? 0 : size - 1;
  if (mode == "reflect") {
    source = (2 * source) - at;
  } else if (mode == "wrap") {
    source = at < 0 ? at + size : at - size;
  } else {
    require(mode == "edge", "`mode` is unknown");
  }
  require(source >= 0 && source < size, "the padding is wider than the input");
  return source;
}

void pad(Step& step) {
  const Extents amounts = infer::static_values(infer::padding(step).value_or(infer::Dims{})).value_or(Extents{});
  Tensor padded = step.cells(0);
  const std::string_view mode = step.text("mode");
  if (mode == "constant") {
    Tensor background = step.has(2) ? step.cells(2).reshaped({}) : zero(padded.type());
    if (step.spells("value"))
      background = unpacked(convert(flat_tensor(std::vector{step.real("value")}), step.element()));
    for (std::size_t at = 0; at < amounts.size(); ++at) {
      require(amounts[at] >= -padded.shape()[at % step.rank(0)], "it crops more than the input has");
    }
    return step.give(place(padded, amounts, background, step.shape()));
  }
  for (std::size_t axis = 0; axis < step.rank(0); ++axis) {
    const auto [least, most] = std::minmax(amounts[axis], amounts[step.rank(0) + axis]);
    require(least >= 0 || most <= 0, "the specification does not say whether it crops or pads first");
    Extents sources = infer::first_integers(step.shape()[axis]);
    for (std::int64_t& at : sources) at = padding_source(mode, at - amounts[axis], padded.shape()[axis]);
    if (least != 0 || most != 0) padded = take(padded, axis, sources);
  }
  step.give(padded);
}

void center_crop_pad(Step& step) {
  const Tensor input = step.cells(0);
  Extents shifts = step.shape();
  for (std::size_t axis = 0; axis < shifts.size(); ++axis) shifts[axis] = (shifts[axis] - input.shape()[axis]) / 2;
  step.give(place(input, shifts, zero(input.type()), step.shape()));
}

void depth_to_space(Step& step) {
  const Extents& in = step.input_shape(0);
  const std::int64_t block = step.integer("blocksize");
  const std::int64_t depth = step.shape()[1];
  step.give(step.text("mode") == "CRD"
                ? permute(step.cells(0).reshaped({in[0], depth, block, block, in[2], in[3]}), {0, 1, 4, 2, 5, 3})
                : permute(step.cells(0).reshaped({in[0], block, block, depth, in[2], in[3]}), {0, 3, 4, 1, 5, 2}));
}

void space_to_depth(Step& step) {
  const Extents& out = step.shape();
  const std::int64_t block = step.integer("blocksize");
  const Extents blocks{out[0], step.input_shape(0)[1], out[2], block, out[3], block};
  using Order = std::vector<std::size_t>;
  const bool by_channel = step.since() >= 28 && step.text("mode") == "CRD";
  step.give(permute(step.cells(0).reshaped(blocks), by_channel ? Order{0, 1, 3, 5, 2, 4} : Order{0, 3, 5, 1, 2, 4}));
}

constexpr auto kKernels = std::to_array<Kernel>({
    {"CenterCropPad", center_crop_pad},
    {"Concat", concat},
    {"DepthToSpace", depth_to_space},
    {"Expand", expand},
    {"Flatten", view},
    {"Identity", view},
    {"Pad", pad},
    {"Reshape", view},
    {"Shape", from_contents},
    {"Size", from_contents},
    {"Slice", slice},
    {"SpaceToDepth", space_to_depth},
    {"Split", split},
    {"Squeeze", view},
    {"Tile", tile},
    {"Transpose", transpose},
    {"Unsqueeze", view},
});

}  // namespace

std::span<const Kernel> view_kernels() { return kKernels; }

}  // namespace regraft::eval
