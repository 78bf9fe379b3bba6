// The operators that reorder or repeat elements by their positions alone.
#include "dialects/onnx/operators/views.hpp"

#include "dialects/onnx/operators/contents.hpp"
#include "dialects/onnx/operators/operator.hpp"

namespace regraft::onnx::operators {
namespace {

void infer_transpose(Call& call) {
  if (!call.is_ranked(0)) {
    if (const std::size_t rank = call.integers("perm").size(); rank > 0) call.set_rank(rank);
    return;
  }
  Dims dims;
  for (const std::size_t axis : permutation(call)) dims.push_back(call.dims(0)[axis]);
  call.set_shape(std::move(dims));
  if (moves_contents(call)) call.set_contents(rearranged(call, 0, transpose_layout(call)));
}

void infer_expand(Call& call) {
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

void infer_tile(Call& call) {
  require(!call.is_ranked(1) || call.rank(1) == 1, "`repeats` must have one axis");
  if (!call.is_ranked(0)) return;
  Dims dims = call.copy_dims(0);
  const Dims repeats = call.list("repeats", 1).value_or(Dims(dims.size(), call.undecided()));
  require(repeats.size() == dims.size(), "`repeats` must have an entry for each axis");
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    require(!call.shapes().proved_less(repeats[axis], 0), "`repeats` is negative");
    dims[axis] = call.is_undecided(repeats[axis]) ? repeats[axis] : call.shapes().multiply(dims[axis], repeats[axis]);
  }
  call.set_shape(std::move(dims));
}

template <bool kToSpace>
void infer_move_blocks(Call& call) {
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

}  // namespace

std::vector<std::size_t> permutation(const Call& call) {
  Extents reversed = first_integers(call.rank(0));
  std::ranges::reverse(reversed);
  const Extents axes = call.integers("perm", std::move(reversed));
  require(axes.size() == call.rank(0) && std::ranges::all_of(axes, [](std::int64_t axis) { return axis >= 0; }),
          "`perm` is not a permutation of the axes");
  return normalize_axes(axes, axes.size());
}

StridedView transpose_layout(const Call& call) {
  return StridedView::dense(static_extents(call, call.type(0).shape)).permuted(permutation(call));
}

namespace {

/// Exporters leave a Transpose on most weights, so folding those at once would copy nearly the whole model.
void transpose(Step& step) {
  constexpr std::size_t kSmallestDeferred = std::size_t{1} << 16U;
  const Tensor source = step.cells(0);
  const StridedView layout = transpose_layout(step);
  if (source.type() != step.element() || source.bytes().size() < kSmallestDeferred)
    return step.give(read(source, layout));
  step.give(Tensor::deferred(source.type(), layout.extents, [source, layout](std::span<std::byte> target) {
    copy(source, layout, target, StridedView::dense(layout.extents));
  }));
}

void expand(Step& step) { step.give(broadcast(step.cells(0), step.shape())); }

void tile(Step& step) {
  const StridedView source = StridedView::dense(step.input_shape(0));
  StridedView tiled;
  for (std::size_t axis = 0; axis < source.extents.size(); ++axis) {
    tiled.extents.insert(tiled.extents.end(), {step.shape()[axis] / source.extents[axis], source.extents[axis]});
    tiled.strides.insert(tiled.strides.end(), {0, source.strides[axis]});
  }
  step.give(read(step.cells(0), tiled));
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

}  // namespace

std::vector<Operator> views_family() {
  return {
      {"DepthToSpace", {infer_move_blocks<true>}, depth_to_space},
      {"Expand", {infer_expand}, expand},
      {"SpaceToDepth", {infer_move_blocks<false>}, space_to_depth},
      {"Tile", {infer_tile, 0}, tile},
      {"Transpose", {infer_transpose, 0}, transpose},
  };
}

}  // namespace regraft::onnx::operators
