// The operators that cut, join and pad.
#include "dialects/onnx/operators/slices.hpp"

#include <algorithm>
#include <cmath>

#include "dialects/onnx/operators/contents.hpp"
#include "dialects/onnx/operators/operator.hpp"

namespace regraft::onnx::operators {
namespace {

void infer_center_crop_pad(Call& call) {
  Dims dims = call.copy_dims(0);
  const std::vector<std::size_t> axes = normalize_axes(call.integers("axes", first_integers(dims.size())), dims.size());
  const Dims sizes = call.list("shape", 1).value_or(Dims(axes.size(), call.undecided()));
  require(sizes.size() == axes.size(), "`shape` must have an entry for each axis");
  for (std::size_t at = 0; at < axes.size(); ++at) dims[axes[at]] = sizes[at];
  call.set_shape(std::move(dims));
}

/// Resolves a negative bound of a slice, and clamps it. Nothing if its sign is unknown.
std::optional<Dim> clamp_bound(Shapes& shapes, Dim bound, Dim size, Dim lowest, Dim highest) {
  constexpr std::int64_t kPastAnySize = std::int64_t{1} << 56;
  if (bound == INT32_MAX || shapes.proved_at_most(kPastAnySize, bound)) return highest;
  if (shapes.proved_at_most(bound, -kPastAnySize)) return shapes.minimum(lowest, highest);
  if (shapes.proved_less(bound, 0)) return shapes.minimum(shapes.maximum(shapes.add(bound, size), lowest), highest);
  if (bound == 0 && highest == size) return 0;
  if (bound == size || shapes.proved_at_most(0, bound)) return shapes.minimum(bound, highest);
  // A bound of either sign is worth its long formula only where a backend has given it a range.
  if (shapes.bounds(bound).low == INT64_MIN || shapes.bounds(bound).high == INT64_MAX || !shapes.is_modest(bound))
    return std::nullopt;
  const Dim is_negative = shapes.minimum(shapes.maximum(shapes.subtract(0, bound), 0), 1);
  return shapes.minimum(shapes.maximum(shapes.add(bound, shapes.multiply(size, is_negative)), lowest), highest);
}

Cut cut_axis(const Call& call, Dim size, Dim start, Dim end, Dim step) {
  Shapes& shapes = call.shapes();
  require(step != 0, "a step is 0");
  const bool is_reversed = step.value() < 0;
  // ONNX Runtime reads the largest integer as "to the end" even going backward, and the specification does not.
  if (!step.is_static() || (is_reversed && (end == INT32_MAX || end == INT64_MAX))) return {0, call.undecided()};
  const Dim highest = is_reversed ? shapes.subtract(size, 1) : size;
  const std::optional<Dim> first = clamp_bound(shapes, start, size, 0, highest);
  const std::optional<Dim> last = clamp_bound(shapes, end, size, is_reversed ? -1 : 0, highest);
  if (!first || !last) return {0, call.undecided()};
  const Dim distance = is_reversed ? shapes.subtract(*first, *last) : shapes.subtract(*last, *first);
  const std::int64_t stride = std::abs(std::clamp(step.value(), -INT64_MAX / 2, INT64_MAX / 2));
  return {*first, call.divide_up(distance == size ? size : shapes.maximum(distance, 0), stride), step.value()};
}

void infer_slice(Call& call) {
  Dims dims;
  bool starts_are_static = true;
  for (const Cut& cut : cuts(call)) {
    dims.push_back(cut.length);
    starts_are_static &= cut.start.is_static();
  }
  call.set_shape(std::move(dims));
  if (starts_are_static && moves_contents(call)) call.set_contents(rearranged(call, 0, slice_layout(call)));
}

void concat_contents(Call& call, std::size_t axis) {
  const Dim rows = call.shapes().product(call.shapes().dims(call.results()[0].shape).first(axis));
  if (!rows.is_static() || rows.value() > ir::kMostContents) return;
  Dims joined;
  for (std::int64_t row = 0; row < rows.value(); ++row) {
    for (std::size_t position = 0; position < call.input_count(); ++position) {
      const std::optional<Dims> part = call.elements(position);
      if (!part) return;
      const std::int64_t length = std::ssize(*part) / rows.value();
      joined.insert(joined.end(), part->begin() + (row * length), part->begin() + ((row + 1) * length));
    }
  }
  call.set_contents(joined);
}

void infer_concat(Call& call) {
  std::optional<Dims> dims;
  Dim total = 0;
  bool is_complete = true;
  for (std::size_t position = 0; position < call.input_count(); ++position) {
    is_complete &= call.is_ranked(position);
    if (!call.is_ranked(position)) continue;
    const std::span<const Dim> part = call.dims(position);
    if (!dims) dims = call.copy_dims(position);
    require(part.size() == dims->size(), "the inputs differ in rank");
    const std::size_t joined = call.axis(part.size());
    total = call.shapes().add(total, part[joined]);
    for (std::size_t axis = 0; axis < part.size(); ++axis) {
      if (axis != joined) (*dims)[axis] = call.unify((*dims)[axis], part[axis]);
    }
  }
  if (!dims) return;
  const std::size_t joined = call.axis(dims->size());
  (*dims)[joined] = is_complete ? total : call.undecided();
  call.set_shape(std::move(*dims));
  if (call.can_hold_contents()) concat_contents(call, joined);
}

Dims split_sizes(const Call& call, Dim whole) {
  Shapes& shapes = call.shapes();
  const auto count = std::ssize(call.results());
  Dims sizes = call.list("split", 1).value_or(Dims(count, call.undecided()));
  if (!sizes.empty()) {
    require(std::ssize(sizes) == count, "`split` must have an entry for each output");
    Dim rest = whole;
    for (const Dim size : sizes) {
      require(!shapes.proved_less(size, 0) && !shapes.proved_less(whole, size), "a part does not fit the axis");
      rest = shapes.subtract(rest, size);
    }
    if (rest.is_static()) call.unify(rest, 0);
    shapes.assume({shapes.subtract(whole, rest), whole});
    return sizes;
  }
  require(call.integer("num_outputs", count) == count, "`num_outputs` is not the number of outputs");
  const bool may_be_uneven = call.spells("num_outputs");
  sizes.assign(count, may_be_uneven ? call.divide_up(whole, count) : call.divide_evenly(whole, count));
  if (may_be_uneven) sizes.back() = shapes.subtract(whole, shapes.multiply(sizes.front(), count - 1));
  require(!sizes.back().is_static() || sizes.back().value() >= 0, "the axis is too short for so many parts");
  return sizes;
}

void infer_split(Call& call) {
  Dims dims = call.copy_dims(0);
  const std::size_t axis = call.axis(dims.size(), 0);
  const Dims sizes = split_sizes(call, dims[axis]);
  for (std::size_t result = 0; result < sizes.size(); ++result) {
    dims[axis] = sizes[result];
    call.set_shape(dims, result);
  }
  const ShapeId contents = call.type(0).contents;
  const std::optional<Extents> lengths = static_values(sizes);
  if (contents == ShapeId::none || dims.size() != 1 || !lengths) return;
  std::span<const Dim> rest = call.shapes().dims(contents);
  for (std::size_t result = 0; result < sizes.size(); ++result) {
    call.results()[result].contents = call.shapes().intern(rest.first((*lengths)[result]));
    rest = rest.subspan((*lengths)[result]);
  }
}

void infer_pad(Call& call) {
  Dims dims = call.copy_dims(0);
  const Dims amounts = padding(call).value_or(Dims(2 * dims.size(), call.undecided()));
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    for (const Dim amount : {amounts[axis], amounts[dims.size() + axis]}) {
      const bool is_known = !call.is_undecided(amount) && !call.is_undecided(dims[axis]);
      dims[axis] = is_known ? call.shapes().add(dims[axis], amount) : call.undecided();
    }
  }
  call.set_shape(std::move(dims));
}

}  // namespace

std::vector<Cut> cuts(const Call& call) {
  const std::span<const Dim> dims = call.dims(0);
  std::optional<Dims> starts = call.list("starts", 1);
  const std::optional<Extents> axes = call.is_given("axes", 3) ? call.static_list("axes", 3)
                                      : starts                 ? std::optional(first_integers(starts->size()))
                                                               : std::nullopt;
  std::vector<Cut> result;
  for (const Dim size : dims) result.push_back({0, axes ? size : call.undecided()});
  if (!axes) return result;

  const Dims unknown(axes->size(), call.undecided());
  if (!starts) starts = unknown;
  const Dims ends = call.list("ends", 2).value_or(unknown);
  const Dims steps = call.has(4) ? call.list("steps", 4).value_or(unknown) : Dims(axes->size(), 1);
  require(starts->size() == axes->size() && ends.size() == axes->size() && steps.size() == axes->size(),
          "the starts, ends, axes and steps differ in number");
  std::size_t at = 0;
  for (const std::size_t axis : normalize_axes(*axes, dims.size())) {
    result[axis] = cut_axis(call, dims[axis], (*starts)[at], ends[at], steps[at]);
    ++at;
  }
  return result;
}

StridedView slice_layout(const Call& call) {
  StridedView layout = StridedView::dense(static_extents(call, call.type(0).shape));
  std::size_t axis = 0;
  for (const Cut& cut : cuts(call)) layout.cut(axis++, cut.start.value(), cut.length.value(), cut.step);
  return layout;
}

std::optional<Dims> padding(const Call& call) {
  const std::size_t rank = call.rank(0);
  const std::optional<Extents> axes = call.has(3) ? call.static_list("axes", 3) : first_integers(rank);
  if (!axes) return std::nullopt;
  const Dims given = call.list("pads", 1).value_or(Dims(2 * axes->size(), call.undecided()));
  require(given.size() == 2 * axes->size(), "`pads` must have two entries for each axis");
  Dims amounts(2 * rank, 0);
  std::size_t at = 0;
  for (const std::size_t axis : normalize_axes(*axes, rank)) {
    amounts[axis] = given[at];
    amounts[rank + axis] = given[axes->size() + at++];
  }
  return amounts;
}

namespace {

void pad_11(Draft& draft) {
  const float value = take_attribute<float>(draft, "value").value_or(0);
  if (!ir::identical(value, 0.0F)) spell_out(draft, "value", value);
}

void split_18(Draft& draft) {
  if (draft.inputs.size() == 1) draft.attributes.push_back({"num_outputs", std::int64_t{draft.output_count}});
}

void slice(Step& step) { step.give(read(step.cells(0), slice_layout(step))); }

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
    const std::int64_t length = static_extents(step, step.results()[result].shape)[axis];
    step.give(read(whole, StridedView::dense(whole.shape()).cut(axis, start, length)), result);
    start += length;
  }
}

/// The input moved by `shifts`, over a background of one element.
Tensor place(const Tensor& input, const Extents& shifts, const Tensor& background, const Extents& shape) {
  const Buffer target(input.type(), shape);
  StridedView from = StridedView::dense(input.shape());
  StridedView to = StridedView::dense(shape);
  copy(background, StridedView::broadcast({}, shape), target.bytes(), to);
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
  const Extents amounts = static_values(padding(step).value_or(Dims{})).value_or(Extents{});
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
    Extents sources = first_integers(step.shape()[axis]);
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

}  // namespace

std::vector<Operator> slices_family() {
  return {
      {"CenterCropPad", {infer_center_crop_pad}, center_crop_pad},
      {"Concat", {infer_concat, 0}, concat},
      {"Pad", {infer_pad}, pad, {{11, pad_11}}},
      {"Slice", {infer_slice}, slice},
      {"Split", {infer_split}, split, {{18, split_18}}},
  };
}

}  // namespace regraft::onnx::operators
