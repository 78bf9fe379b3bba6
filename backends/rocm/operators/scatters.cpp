// The scatters, turned around: each element of the result looks for the updates that name it. That needs no atomics,
// and repeated indices take effect in order. Its cost is the size of the result times the number of candidates.
#include <array>
#include <utility>

#include "backends/rocm/operators/folds.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

/// One of the updates that could reach an element.
struct PossibleUpdate {
  Expr is_hit;
  Expr at;  ///< In `updates`.
};
using Candidates = std::function<PossibleUpdate(Expr step)>;

void require_shape(const Site& site, const Shape& wanted, const Shape& given, const std::string& reason) {
  if (wanted.size() != given.size()) throw Error("{}", reason);
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) site.table.require_equal(wanted[axis], given[axis], reason);
}

Expr same_index(Expr left, Expr right) { return inside(left - right, 1); }

Fold fold_named(std::string_view reduction) {
  static constexpr auto kNames = std::to_array<std::string_view>({"add", "mul", "max", "min"});
  const auto* const found = std::ranges::find(kNames, reduction);
  if (found == kNames.end()) throw Error("the reduction `{}` is not known", reduction);
  return static_cast<Fold>(found - kNames.begin());
}

/// The update at `source`, or the element of the data if that is negative.
Expr overwritten(const Site& site, Expr at, Expr source) {
  const Size updates = count_of(site.shape(2));
  const Expr update = site.read(2, as_index(source, updates));
  return select(is_index(source, updates), update, site.read(0, at));
}

Expr search(const Site& site, Expr at, Size count, const Candidates& candidates) {
  constexpr std::int64_t kMostSteps = std::int64_t{1} << 32U;
  constexpr std::int64_t kFew = 64;
  site.table.require({count_of(site.shape()) * count * minimum(maximum(count - kFew, 0), 1), kMostSteps,
                      "each of its elements would search its updates, and the limit is 2^32 in all"});
  const std::string_view reduction = site.text("reduction", "none");
  if (reduction == "none") {
    const ElementType type = site.table.index_type({0, count_of(site.shape(2))});
    return overwritten(site, at, fold(site, Fold::max, type, count, at, [&](Expr step) {
                         const PossibleUpdate candidate = candidates(step);
                         return select(candidate.is_hit, cast(candidate.at, type), site.table.integer(type, -1));
                       }));
  }
  if (site.element() == ElementType::boolean) throw Error("it cannot combine truth values");
  const Fold kind = fold_named(reduction);
  const Expr total = fold(site, kind, site.element(), count, at, [&](Expr step) {
    const PossibleUpdate candidate = candidates(step);
    const Expr update = widen(site.read(2, candidate.at));
    return select(candidate.is_hit, update, identity(site.table, kind, update->type));
  });
  return narrow(apply(std::string(reduction), {widen(site.read(0, at)), total}), site.element());
}

/// The candidates are those in the element's own line along the axis.
Expr scatter_elements(const Site& site, Expr at) {
  const Shape& data = site.shape();
  const Shape indices = site.shape(1);
  const std::size_t axis = site.axis(data.size());
  if (indices.size() != data.size()) throw Error("its indices do not fit its data");
  require_shape(site, indices, site.shape(2), "its updates do not fit its indices");
  if (count_of(indices) == 0) return site.read(0, at);
  const std::vector<Expr> to = coordinates(at, data);
  std::vector<Expr> line = to;
  Expr has_line = site.table.truth(true);
  for (std::size_t other = 0; other < data.size(); ++other) {
    if (other == axis) continue;
    site.table.require({indices[other], data[other], "its indices are larger than its data"});
    has_line = both(has_line, inside(to[other], indices[other]));
    line[other] = confine(to[other], indices[other]);
  }
  return search(site, at, indices[axis], [&](Expr step) {
    line[axis] = step;
    const Expr from = position(site.table, line, indices);
    return PossibleUpdate{both(has_line, same_index(site.context.checked(site.read(1, from), data[axis]), to[axis])),
                          from};
  });
}

/// For each slice of the data, the last tuple that names it, or -1.
Extents last_tuples(const ir::Tensor& indices, std::span<const std::int64_t> named) {
  Extents tuples(ir::element_count(named), -1);
  std::int64_t next = 0;
  for (std::int64_t tuple = 0; next < indices.size(); ++tuple) {
    std::int64_t slice = 0;
    for (const std::int64_t extent : named) {
      const std::int64_t index = indices.integer(next++);
      if (index < -extent || index >= extent) throw Error("the index {} is out of range", index);
      slice = (slice * extent) + (index < 0 ? index + extent : index);
    }
    tuples[slice] = tuple;
  }
  return tuples;
}

/// Every tuple is a candidate. Constant ones, as in an assignment to a slice, are searched while compiling.
Expr scatter_tuples(const Site& site, Expr at) {
  Shape fitting = site.shape(1);
  const std::int64_t depth = fitting.empty() ? 0 : fitting.back().fixed();
  if (depth < 1 || depth > std::ssize(site.shape())) throw Error("its indices do not fit its data");
  fitting.pop_back();
  const Size tuples = count_of(fitting);
  const auto named = std::span(site.shape()).first(depth);
  const auto rest = std::span(site.shape()).subspan(depth);
  fitting.insert(fitting.end(), rest.begin(), rest.end());
  require_shape(site, fitting, site.shape(2), "its updates do not fit its indices");
  if (tuples == 0) return site.read(0, at);
  const Size length = count_of(rest);
  if (const ir::Tensor* indices = site.constant(1);
      indices != nullptr && count_of(named).is_fixed() && site.text("reduction", "none") == "none") {
    const Extents table = last_tuples(*indices, fixed(named));
    const Expr tuple = site.context.lookup(
        ir::Tensor::from_integers(site.table.index_type({0, tuples}), {std::ssize(table)}, table), at / length);
    const Expr update = site.read(2, (as_index(tuple, tuples) * length) + (at % length));
    return select(is_index(tuple, tuples), update, site.read(0, at));
  }
  return search(site, at, tuples, [&](Expr tuple) {
    Expr slice = site.table.index(0);
    for (std::int64_t part = 0; part < depth; ++part) {
      slice = (slice * named[part]) + site.context.checked(site.read(1, (tuple * depth) + part), named[part]);
    }
    return PossibleUpdate{same_index(slice, at / length), (tuple * length) + (at % length)};
  });
}

/// One run of updates in each line, so there is nothing to search.
Expr scatter_run(const Site& site, Expr at) {
  const std::size_t axis = site.axis(site.shape().size());
  const Size room = site.shape()[axis];
  Shape fitted = site.shape(1);
  const Size length = fitted.size() == site.shape().size() ? std::exchange(fitted[axis], room) : 0;
  const std::string misfit = "its update does not fit its cache";
  if (axis == 0) throw Error("{}", misfit);
  require_shape(site, site.shape(), fitted, misfit);
  site.table.require({length, room, misfit});
  if (site.has(2)) require_shape(site, {fitted[0]}, site.shape(2), misfit);
  if (length == 0) return site.read(0, at);
  std::vector<Expr> from = coordinates(at, site.shape());
  if (site.has(2)) {
    const Expr start = site.read(2, from[0]);
    const auto number = [&](Size value) { return cast(site.table.index(value), start->type); };
    const bool wraps = site.text("mode") == "circular";
    // A negative start is an error here, and does not count from the end.
    const Expr is_negative = call("less", ElementType::boolean, {start, number(0)});
    const Expr first = select(is_negative, number(room), wraps ? apply("mod", {start, number(room)}) : start);
    from[axis] = from[axis] - site.context.checked(first, wraps ? room : room - length + 1);
    if (wraps) from[axis] = from[axis] % room;
  }
  const Expr is_new = inside(from[axis], length);
  from[axis] = confine(from[axis], length);
  return select(is_new, site.read(1, from), site.read(0, at));
}

}  // namespace

void define_scatters(Definitions& definitions) {
  definitions["Scatter"] = {scatter_elements};
  definitions["ScatterElements"] = {scatter_elements};
  definitions["ScatterND"] = {scatter_tuples};
  definitions["TensorScatter"] = {scatter_run};
}

}  // namespace regraft::rocm
