// The operators that rearrange elements by their positions alone.
#include "dialects/onnx/infer/views.hpp"

#include <array>

#include "dialects/onnx/infer/rules.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx::infer {
namespace {

bool moves_contents(const Call& call) { return call.type(0).contents != ShapeId::none && call.can_hold_contents(); }

/// For a result with the same elements in the same order.
void set_view(Call& call, Dims dims) {
  call.set_shape(std::move(dims));
  if (moves_contents(call)) call.set_contents(call.shapes().dims(call.type(0).contents));
}

void identity(Call& call) { call.results()[0] = call.type(0); }

/// The size that an entry of Reshape's target other than -1 stands for.
Dim target_size(const Call& call, Dim entry, std::size_t axis) {
  Shapes& shapes = call.shapes();
  const bool copies_zero = !call.flag("allowzero");
  if (entry.is_static() && (entry != 0 || !copies_zero)) return entry;
  if (!call.is_ranked(0)) return shapes.proved_at_most(copies_zero ? 1 : 0, entry) ? entry : call.undecided();
  const std::span<const Dim> source = call.dims(0);
  if (entry == 0) {
    require(axis < source.size(), "a 0 in the target shape has no size to copy");
    return source[axis];
  }
  if (std::ranges::count(source, entry) > 0) return entry;
  if (!shapes.proved_at_most(0, entry)) return call.undecided();
  if (!copies_zero || axis >= source.size() || shapes.proved_less(0, entry)) return entry;
  // An entry that can be 0 only when the data is empty is taken at its word. See docs/evaluator.md.
  if (shapes.is_multiple(shapes.product(source), entry)) return entry;
  // The exact formula is worth its length only for a number that a backend has given a range.
  if (shapes.symbol_name(entry).empty() || shapes.bounds(entry).high == INT64_MAX) return call.undecided();
  return shapes.add(entry, shapes.multiply(source[axis], shapes.maximum(shapes.subtract(1, entry), 0)));
}

void reshape(Call& call) {
  std::optional<Dims> target = call.list("shape", 1);
  if (!target) return;
  Shapes& shapes = call.shapes();
  require(std::ranges::count(*target, -1) <= 1, "the target shape has more than one -1");
  std::vector<Dim*> open;
  bool is_asked_for = false;
  Dim known = 1;
  for (std::size_t axis = 0; axis < target->size(); ++axis) {
    Dim& size = (*target)[axis];
    is_asked_for |= size == -1;
    size = size == -1 ? call.undecided() : target_size(call, size, axis);
    if (call.is_undecided(size)) {
      open.push_back(&size);
    } else {
      known = shapes.multiply(known, size);
    }
  }
  if (call.is_ranked(0)) {
    const Dim count = shapes.product(call.dims(0));
    if (open.empty()) call.unify(count, known);
    if (open.size() == 1 && known != 0 && (is_asked_for || shapes.proved_less(0, known))) {
      *open.front() = call.divide_evenly(count, known);
    }
  }
  set_view(call, std::move(*target));
}

void flatten(Call& call) {
  const std::span<const Dim> dims = call.dims(0);
  const std::size_t axis = call.integer("axis") == std::ssize(dims) ? dims.size() : call.axis(dims.size());
  set_view(call, {call.shapes().product(dims.first(axis)), call.shapes().product(dims.subspan(axis))});
}

void squeeze(Call& call) {
  const std::optional<Extents> axes = call.static_list("axes", 1);
  // Given an empty list, the specification removes no axis and ONNX Runtime removes every axis of size 1.
  if (!axes || (axes->empty() && call.is_given("axes", 1))) return;
  const std::span<const Dim> dims = call.dims(0);
  const std::vector<std::size_t> named = normalize_axes(*axes, dims.size());
  Dims kept;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (named.empty() ? dims[axis] == 1 : std::ranges::count(named, axis) > 0) {
      call.unify(dims[axis], 1);
    } else if (named.empty() && !call.shapes().proved_different(dims[axis], 1)) {
      return;
    } else {
      kept.push_back(dims[axis]);
    }
  }
  set_view(call, std::move(kept));
}

void unsqueeze(Call& call) {
  require(call.is_given("axes", 1), "the axes are missing");
  const std::optional<Extents> axes = call.static_list("axes", 1);
  if (!axes) return;
  Dims dims = call.copy_dims(0);
  std::vector<std::size_t> added = normalize_axes(*axes, dims.size() + axes->size());
  std::ranges::sort(added);
  for (const std::size_t axis : added) dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  set_view(call, std::move(dims));
}

void transpose(Call& call) {
  if (!call.is_ranked(0)) {
    if (const std::size_t rank = call.integers("perm").size(); rank > 0) call.set_rank(rank);
    return;
  }
  Dims dims;
  for (const std::size_t axis : permutation(call)) dims.push_back(call.dims(0)[axis]);
  call.set_shape(std::move(dims));
  if (moves_contents(call)) call.set_contents(rearranged(call, 0, transpose_layout(call)));
}

void expand(Call& call) {
  std::optional<Dims> target = call.list("shape", 1);
  if (!target) return;
  const std::size_t added = call.rank(0) - std::min(call.rank(0), target->size());
  for (std::size_t axis = 0; axis < target->size(); ++axis) {
    // The result's own unknown broadcasts to the same size as the entry does.
    if (call.is_undecided((*target)[axis])) (*target)[axis] = call.unknown(added + axis);
  }
  call.set_shape(call.broadcast(call.dims(0), *target));
  if (moves_contents(call)) call.set_contents(rearranged(call, 0, broadcast_layout(call, 0)));
}

void tile(Call& call) {
  Dims dims = call.copy_dims(0);
  const Dims repeats = call.list("repeats", 1).value_or(Dims(dims.size(), call.undecided()));
  require(repeats.size() == dims.size(), "`repeats` must have an entry for each axis");
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    require(!call.shapes().proved_less(repeats[axis], 0), "`repeats` is negative");
    dims[axis] = call.is_undecided(repeats[axis]) ? repeats[axis] : call.shapes().multiply(dims[axis], repeats[axis]);
  }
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

void slice(Call& call) {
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

void concat(Call& call) {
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

void split(Call& call) {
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

void pad(Call& call) {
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

template <bool kToSpace>
void move_blocks(Call& call) {
  const std::span<const Dim> dims = call.dims(0);
  const std::int64_t block = call.integer("blocksize");
  require(dims.size() == 4 && block > 0, "it needs four axes and a positive block size");
  Shapes& shapes = call.shapes();
  const auto scale = [&](Dim size, Dim factor, bool grows) {
    return grows ? shapes.multiply(size, factor) : call.divide_evenly(size, factor);
  };
  call.set_shape({dims[0], scale(dims[1], shapes.multiply(block, block), !kToSpace), scale(dims[2], block, kToSpace),
                  scale(dims[3], block, kToSpace)});
}

constexpr auto kRules = std::to_array<Rule>({
    {"Concat", concat, 0},
    {"DepthToSpace", move_blocks<true>},
    {"Expand", expand},
    {"Flatten", flatten},
    {"Identity", identity, 0},
    {"Pad", pad},
    {"Reshape", reshape, 0},
    {"Slice", slice},
    {"SpaceToDepth", move_blocks<false>},
    {"Split", split},
    {"Squeeze", squeeze},
    {"Tile", tile},
    {"Transpose", transpose, 0},
    {"Unsqueeze", unsqueeze},
});

}  // namespace

std::span<const Rule> view_rules() { return kRules; }

std::vector<std::size_t> permutation(const Call& call) {
  Extents reversed = first_integers(call.rank(0));
  std::ranges::reverse(reversed);
  const Extents axes = call.integers("perm", std::move(reversed));
  require(axes.size() == call.rank(0) && std::ranges::all_of(axes, [](std::int64_t axis) { return axis >= 0; }),
          "`perm` is not a permutation of the axes");
  return normalize_axes(axes, axes.size());
}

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

Extents static_extents(const Call& call, ShapeId shape) {
  std::optional<Extents> extents = call.shapes().extents(shape);
  if (!extents)
    throw Error(Error::Kind::shapes_differ, "the specification and ONNX Runtime do not settle the shape of its result");
  return std::move(*extents);
}

Layout transpose_layout(const Call& call) {
  return Layout::dense(static_extents(call, call.type(0).shape)).permuted(permutation(call));
}

Layout slice_layout(const Call& call) {
  Layout layout = Layout::dense(static_extents(call, call.type(0).shape));
  std::size_t axis = 0;
  for (const Cut& cut : cuts(call)) layout.cut(axis++, cut.start.value(), cut.length.value(), cut.step);
  return layout;
}

Layout broadcast_layout(const Call& call, std::size_t position) {
  return Layout::broadcast(static_extents(call, call.type(position).shape),
                           static_extents(call, call.results()[0].shape));
}

Dims rearranged(const Call& call, std::size_t position, const Layout& layout) {
  const Dims source = call.elements(position).value_or(Dims{});
  Dims result(ir::element_count(layout.extents));
  for (std::int64_t at = 0; at < std::ssize(result); ++at) result[at] = source.at(layout.locate(at));
  return result;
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

}  // namespace regraft::onnx::infer
