// The operators that only move elements or make them up, as arithmetic on indices.
#include "ir/onnx/infer/views.hpp"

#include "backends/rocm/operators/definition.hpp"
#include "ir/error.hpp"

namespace regraft::rocm {
namespace {

namespace infer = onnx::infer;

Expr same_position(const Site& site, Expr at) { return site.read(0, at); }

Expr strided(const Site& site, Expr at, const infer::Layout& layout) {
  const std::vector<Expr> to = coordinates(at, layout.extents);
  Expr from = site.table.index(layout.offset);
  for (std::size_t axis = 0; axis < to.size(); ++axis) from = from + (to[axis] * layout.strides[axis]);
  return site.read(0, from);
}

Expr split(const Site& site, Expr at) {
  const std::size_t axis = site.axis(site.rank(0));
  std::int64_t start = 0;
  for (std::uint32_t earlier = 0; earlier < site.output(); ++earlier) {
    start += shape_of(site.graph(), site.graph().output(site.id(), earlier))[axis];
  }
  return strided(site, at, infer::Layout::dense(site.shape(0)).cut(axis, start, site.shape()[axis]));
}

/// The first step is read from memory, so that all the steps of a recurrent layer have one kernel. A table of one
/// number would become a literal.
Expr time_steps(const Site& site, Expr at) {
  const Extents bounds{site.integer("begin"), site.integer("end")};
  const Extents source = site.shape(0);
  const std::int64_t starts = source[0] - site.shape()[0] + 1;
  const Expr begin = site.context.lookup(ir::Tensor::from_integers(ElementType::i32, {2}, bounds), site.table.index(0));
  const Expr first = index_call("confine", {begin, site.table.index(starts)}, starts);
  return site.read(0, (first * ir::element_count(std::span(source).subspan(1))) + at);
}

Expr by_column(const Site& site, Expr at) {
  const std::vector<Expr> to = coordinates(at, site.shape());
  return site.read(0, std::vector{to[0], to[2], to[1]});
}

Expr tile(const Site& site, Expr at) {
  const Extents source = site.shape(0);
  std::vector<Expr> from = coordinates(at, site.shape());
  for (std::size_t axis = 0; axis < from.size(); ++axis) from[axis] = from[axis] % source[axis];
  return site.read(0, from);
}

Expr padded_coordinate(std::string_view mode, Expr at, std::int64_t extent) {
  if (mode == "constant" || extent == 1 || (at->range.low >= 0 && at->range.high < extent)) return confine(at, extent);
  if (mode == "wrap") return at % extent;
  if (mode == "edge") return index_call("nearest_inside", {at, at->table->index(extent)}, extent);
  if (mode == "reflect") return index_call("reflect", {at % (2 * (extent - 1)), at->table->index(extent)}, extent);
  throw Error("the mode `{}` is not known", mode);
}

Expr pad(const Site& site, Expr at) {
  const std::string_view mode = site.text("mode");
  const Expr filler = site.has(2) ? site.read(2, site.table.index(0))
                                  : cast(site.table.number(ElementType::f32, site.real("value", 0)), site.element());
  const Extents source = site.shape(0);
  const Extents amounts = infer::static_values(infer::padding(site).value()).value();
  std::vector<Expr> from = coordinates(at, site.shape());
  Expr is_inside = site.table.truth(true);
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    // A negative amount crops, and the padding is made from what is left.
    const std::int64_t cropped = std::max<std::int64_t>(-amounts[axis], 0);
    const std::int64_t kept = source[axis] - cropped + std::min<std::int64_t>(amounts[from.size() + axis], 0);
    if (kept <= 0 && mode != "constant") throw Error("an empty axis can only be padded with a constant");
    if (kept <= 0) return filler;
    const Expr shifted = from[axis] - (amounts[axis] + cropped);
    if (mode == "constant") is_inside = both(is_inside, inside(shifted, kept));
    from[axis] = padded_coordinate(mode, shifted, kept) + cropped;
  }
  return select(is_inside, site.read(0, from), filler);
}

/// How far the position is above the main diagonal of its matrix.
Expr diagonal(const Site& site, Expr at) {
  const std::vector<Expr> to = coordinates(at, std::span(site.shape()).last(2));
  return cast(to[1] - to[0], ElementType::i64);
}

Expr triangle(const Site& site, Expr at) {
  const Expr k = site.has(1) ? site.read(1, site.table.index(0)) : site.table.integer(ElementType::i64, 0);
  const Expr is_kept =
      call(site.flag("upper") ? "greater_or_equal" : "less_or_equal", ElementType::boolean, {diagonal(site, at), k});
  return select(is_kept, site.read(0, at), site.table.number(site.element(), 0));
}

Expr eye(const Site& site, Expr at) {
  const Expr k = site.table.integer(ElementType::i64, site.integer("k"));
  return cast(call("equal", ElementType::boolean, {diagonal(site, at), k}), site.element());
}

Expr filled(const Site& site, Expr /*at*/) {
  const ir::Tensor* value = site.tensor("value");
  return value != nullptr ? site.context.lookup(*value, site.table.index(0)) : site.table.number(site.element(), 0);
}

Expr range(const Site& site, Expr at) {
  const Expr start = widen(site.read(0, site.table.index(0)));
  const Expr delta = widen(site.read(2, site.table.index(0)));
  return narrow(apply("add", {start, apply("mul", {cast(at, start->type), delta})}), site.element());
}

}  // namespace

void define_views(Definitions& definitions) {
  for (const char* name : {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}) {
    definitions[name] = {same_position};
  }
  definitions["Transpose"] = {
      [](const Site& site, Expr at) { return strided(site, at, infer::transpose_layout(site)); }};
  definitions["Slice"] = {[](const Site& site, Expr at) { return strided(site, at, infer::slice_layout(site)); }};
  definitions["Split"] = {split};
  definitions["rocm.ByColumn"] = {by_column};
  definitions["rocm.Steps"] = {time_steps};
  definitions["Pad"] = {pad};
  definitions["Trilu"] = {triangle};
  definitions["EyeLike"] = {eye};
  definitions["ConstantOfShape"] = {filled};
  definitions["Range"] = {range};
  definitions["Expand"] = {[](const Site& site, Expr at) { return site.broadcast(0, at); }};
  definitions["Tile"] = {tile};
}

}  // namespace regraft::rocm
