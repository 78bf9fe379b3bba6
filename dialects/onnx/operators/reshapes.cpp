// The operators that read or change a shape, and move no element.
#include <array>

#include "dialects/onnx/operators/contents.hpp"
#include "dialects/onnx/operators/operator.hpp"

namespace regraft::onnx::infer {
namespace {

void shape(Call& call) {
  call.set_element(ElementType::i64);
  if (!call.is_ranked(0)) return call.set_rank(1);
  const std::span<const Dim> dims = call.dims(0);
  const auto rank = std::ssize(dims);
  const auto bound = [&](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const std::int64_t start = bound(call.integer("start", 0));
  const std::int64_t length = std::max<std::int64_t>(bound(call.integer("end", rank)) - start, 0);
  call.set_shape({length});
  call.set_contents(dims.subspan(start, length));
}

void size(Call& call) {
  call.results()[0] = {.element = ElementType::i64, .shape = ShapeId::scalar};
  if (call.is_ranked(0)) call.set_contents(std::array{call.shapes().product(call.dims(0))});
}

/// For a result with the same elements in the same order.
void set_view(Call& call, Dims dims) {
  call.set_shape(std::move(dims));
  if (moves_contents(call)) call.set_contents(call.shapes().dims(call.type(0).contents));
}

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

}  // namespace
}  // namespace regraft::onnx::infer

namespace regraft::onnx::operators {
namespace {

void view(Step& step) { step.give(step.input(0)); }

/// Inference has found every element.
void from_contents(Step& step) { step.give(infer::static_extents(step, step.results()[0].contents)); }

}  // namespace

std::vector<Operator> reshapes_family() {
  return {
      {"Flatten", {infer::flatten}, view},         {"Reshape", {infer::reshape, 0}, view},
      {"Shape", {infer::shape, 0}, from_contents}, {"Size", {infer::size, 0}, from_contents},
      {"Squeeze", {infer::squeeze}, view},         {"Unsqueeze", {infer::unsqueeze}, view},
  };
}

}  // namespace regraft::onnx::operators
