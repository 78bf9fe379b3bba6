// The operators that choose each element among their inputs, or by one of them.
#include <bit>

#include "backends/rocm/operators/definition.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

/// A position as `[outer, middle, inner]`, where the middle is the axes from `first` up to `last`.
std::vector<Expr> around(Expr at, std::span<const Size> shape, std::size_t first, std::size_t last) {
  return coordinates(at, Shape{count_of(shape.first(first)), count_of(shape.subspan(first, last - first)),
                               count_of(shape.subspan(last))});
}

Expr checked(const Site& site, Expr index, Size extent) {
  if (extent == 0) throw Error("it gathers from an empty axis");
  return site.context.checked(index, extent);
}

Expr concatenate(const Site& site, Expr at) {
  const std::size_t axis = site.axis(site.shape().size());
  std::vector<Expr> from = coordinates(at, site.shape());
  Expr along = from[axis];
  Expr result;
  for (std::size_t input = 0; input < site.input_count(); ++input) {
    const Size extent = site.shape(input)[axis];
    if (extent == 0) continue;
    from[axis] = confine(along, extent);
    const Expr piece = site.read(input, from);
    result = result ? select(inside(along, extent), piece, result) : piece;
    along = along - extent;
  }
  return result;
}

Expr gather(const Site& site, Expr at) {
  const Shape data = site.shape(0);
  const std::size_t axis = site.axis(data.size());
  const std::vector<Expr> to = around(at, site.shape(), axis, axis + site.rank(1));
  const Expr chosen = checked(site, site.read(1, to[1]), data[axis]);
  return site.read(0, (((to[0] * data[axis]) + chosen) * count_of(std::span(data).subspan(axis + 1))) + to[2]);
}

Expr gather_elements(const Site& site, Expr at) {
  const Shape data = site.shape(0);
  const std::size_t axis = site.axis(data.size());
  std::vector<Expr> from = coordinates(at, site.shape());
  from[axis] = checked(site, site.read(1, at), data[axis]);
  for (std::size_t other = 0; other < data.size(); ++other) {
    if (other != axis) site.table.require({site.shape()[other], data[other], "its indices are larger than its data"});
  }
  return site.read(0, from);
}

Expr gather_tuples(const Site& site, Expr at) {
  const Shape data = site.shape(0);
  const Shape indices = site.shape(1);
  const std::vector<Expr> to = coordinates(at, site.shape());
  const auto slice = to.begin() + std::ssize(indices) - 1;
  const Expr tuple = position(site.table, to, std::span(indices).first(indices.size() - 1));
  std::vector<Expr> from(to.begin(), to.begin() + site.integer("batch_dims", 0));
  for (std::size_t axis = 0; axis < from.size(); ++axis)
    site.table.require_equal(indices[axis], data[axis], "its batches differ");
  for (std::int64_t part = 0; part < indices.back().fixed(); ++part) {
    from.push_back(checked(site, site.read(1, (tuple * indices.back()) + part), data[from.size()]));
  }
  from.insert(from.end(), slice, to.end());
  return site.read(0, from);
}

Expr one_hot(const Site& site, Expr at, std::size_t values) {
  const std::size_t axis = site.axis(site.shape().size());
  const std::vector<Expr> to = around(at, site.shape(), axis, axis + 1);
  const Size inner = count_of(std::span(site.shape()).subspan(axis + 1));
  const Expr index = cast(site.read(0, (to[0] * inner) + to[2]), ElementType::i64);
  const auto is = [&](Expr wanted) { return call("equal", ElementType::boolean, {index, cast(wanted, index->type)}); };
  const Expr is_hot = apply("logical_or", {is(to[1]), is(to[1] - site.shape()[axis])});
  const Expr off = site.read(values, site.table.index(0));
  return select(is_hot, site.read(values, site.table.index(1)), off);
}

Expr reverse_sequence(const Site& site, Expr at) {
  const std::int64_t time = site.integer("time_axis");
  if (site.rank(0) < 2 || (time != 0 && time != 1) || site.integer("batch_axis") != 1 - time || site.rank(1) != 1) {
    throw Error("its axes or its lengths do not fit its input");
  }
  site.table.require({site.shape()[1 - time], site.shape(1)[0], "it has too few lengths"});
  std::vector<Expr> from = coordinates(at, site.shape());
  const Size steps = site.shape()[time];
  const Expr mirrored = checked(site, site.read(1, from[1 - time]), steps + 1) - from[time] - 1;
  from[time] = as_index(
      select(inside(mirrored, steps), cast(mirrored, ElementType::i64), cast(from[time], ElementType::i64)), steps);
  return site.read(0, from);
}

/// A binary search with no branch: the count gains each bit, from the highest down, that keeps it true.
Expr search(const Site& site, Expr at) {
  constexpr std::int64_t kLongest = std::int64_t{1} << 40U;
  const Size length = site.shape(0)[0];
  const Expr number = site.read(1, at);
  Expr count = site.table.integer(ElementType::i64, 0);
  for (auto bit = std::bit_floor<std::uint64_t>(std::min(length.bounds().high, kLongest)); bit > 0; bit /= 2) {
    const Expr last = apply("add", {count, site.table.integer(count->type, static_cast<std::int64_t>(bit) - 1)});
    const Expr element = cast(site.read(0, as_index(last, length)), number->type);
    const Expr holds = both(is_index(last, length), call("less_or_equal", ElementType::boolean, {element, number}));
    count = select(holds, apply("add", {last, site.table.integer(count->type, 1)}), count);
  }
  return count;
}

}  // namespace

void define_gathers(Definitions& definitions) {
  definitions["Concat"] = {concatenate};
  definitions["Gather"] = {gather};
  definitions["GatherElements"] = {gather_elements};
  definitions["GatherND"] = {gather_tuples};
  definitions["rocm.Search"] = {search};
  definitions["ReverseSequence"] = {reverse_sequence};
  definitions["OneHot"] = {[](const Site& site, Expr at) { return one_hot(site, at, 2); }};
  definitions["rocm.OneHot"] = {[](const Site& site, Expr at) { return one_hot(site, at, 1); }};
}

}  // namespace regraft::rocm
