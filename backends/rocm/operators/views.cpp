// The operators that only move elements or make them up, as arithmetic on indices.
#include "dialects/onnx/operators/views.hpp"

#include "backends/rocm/operators/definition.hpp"
#include "dialects/onnx/operators/slices.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

namespace infer = onnx::infer;

Expr same_position(const Site& site, Expr at) { return site.read(0, at); }

Expr transposed(const Site& site, Expr at) {
  const std::vector<Expr> to = coordinates(at, site.shape());
  std::vector<Expr> from(to.size());
  std::size_t axis = 0;
  for (const std::size_t source : infer::permutation(site)) from[source] = to[axis++];
  return site.read(0, from);
}

Expr slice(const Site& site, Expr at) {
  std::vector<Expr> from = coordinates(at, site.shape());
  std::size_t axis = 0;
  for (const infer::Cut& cut : infer::cuts(site)) {
    from[axis] = (from[axis] * cut.step) + site.size(cut.start);
    ++axis;
  }
  return site.read(0, from);
}

Expr split(const Site& site, Expr at) {
  const std::size_t axis = site.axis(site.rank(0));
  std::vector<Expr> from = coordinates(at, site.shape());
  for (std::uint32_t earlier = 0; earlier < site.output(); ++earlier) {
    from[axis] = from[axis] + shape_of(site.editable_graph(), site.graph().output(site.id(), earlier))[axis];
  }
  return site.read(0, from);
}

/// The first step is read from memory, so that all the steps of a recurrent layer have one kernel. A table of one
/// number would become a literal.
Expr time_steps(const Site& site, Expr at) {
  const Extents bounds{site.integer("begin"), site.integer("end")};
  const Shape source = site.shape(0);
  const Size starts = source[0] - site.shape()[0] + 1;
  const Expr begin = site.context.lookup(ir::Tensor::from_integers(ElementType::i32, {2}, bounds), site.table.index(0));
  const Expr first = as_index(begin, starts);
  return site.read(0, (first * count_of(std::span(source).subspan(1))) + at);
}

Expr by_column(const Site& site, Expr at) {
  const std::vector<Expr> to = coordinates(at, site.shape());
  return site.read(0, std::vector{to[0], to[2], to[1]});
}

Expr tile(const Site& site, Expr at) {
  const Shape source = site.shape(0);
  std::vector<Expr> from = coordinates(at, site.shape());
  for (std::size_t axis = 0; axis < from.size(); ++axis) from[axis] = from[axis] % source[axis];
  return site.read(0, from);
}

Expr padded_coordinate(std::string_view mode, Expr at, Size extent) {
  if (extent == 1 || confine(at, extent) == at) return confine(at, extent);
  if (mode == "wrap") return at % extent;
  if (mode == "edge") return index_call("nearest_inside", {at, at->table->index(extent)}, extent);
  if (mode == "reflect")
    return index_call("reflect", {at % maximum(2 * (extent - 1), 1), at->table->index(extent)}, extent);
  throw Error("the mode `{}` is not known", mode);
}

Expr pad(const Site& site, Expr at) {
  const std::string_view mode = site.text("mode");
  const Expr filler = site.has(2) ? site.read(2, site.table.index(0))
                                  : cast(site.table.number(ElementType::f32, site.real("value", 0)), site.element());
  const Shape source = site.shape(0);
  if (mode == "constant" && count_of(source) == 0) return filler;
  Shape amounts;
  const infer::Dims given = infer::padding(site).value();
  for (const ir::Dim amount : given) amounts.push_back(site.size(amount));
  std::vector<Expr> from = coordinates(at, site.shape());
  Expr is_inside = site.table.truth(true);
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (amounts[axis] == 0 && amounts[from.size() + axis] == 0) continue;
    if (mode == "constant") {
      is_inside = both(is_inside, inside(from[axis] - amounts[axis], source[axis]));
      from[axis] = confine(from[axis] - amounts[axis], source[axis]);
      continue;
    }
    // A negative amount crops, and the padding is made from what is left.
    const Size cropped = maximum(-amounts[axis], 0);
    const Size kept = source[axis] - cropped + minimum(amounts[from.size() + axis], 0);
    site.table.require({minimum(site.shape()[axis], 1), kept, "an empty axis can only be padded with a constant"});
    const Expr shifted = from[axis] - (amounts[axis] + cropped);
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
  for (const char* name : {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze", "rocm.Reshape"}) {
    definitions[name] = {same_position};
  }
  definitions["Transpose"] = {transposed};
  definitions["Slice"] = {slice};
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
