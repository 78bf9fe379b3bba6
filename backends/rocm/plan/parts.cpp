#include "backends/rocm/plan/parts.hpp"

#include "backends/rocm/operators/folds.hpp"
#include "backends/rocm/tiles/units.hpp"

namespace regraft::rocm {
namespace {

constexpr ElementType kState = ElementType::f32;

ElementType sum_type_of(const Operation& operation) {
  return operation.role() == FusionRole::attention ? kState : sum_type(operation.element(0));
}

Expr sum_offset(const Parts& parts, const Operation& operation, Expr part, Expr at) {
  return (part * count_of(operation.shape())) + parts.sums.offset(at);
}

/// Of the greatest score. The total weight follows it.
Expr state_offset(const Parts& parts, Expr part, Expr row) { return ((row * parts.count) + part) * 2; }

Expr load_sum(const Parts& parts, const Site& site, Expr part, Expr at, Size presence) {
  return load(site.table.address(parts.sums.buffer, sum_type_of(site), presence), sum_offset(parts, site, part, at));
}

/// Each part's sums are relative to its own greatest score, so they are first scaled to the greatest of all.
Expr join_attention(const Parts& parts, const Site& site, Expr at, Size presence) {
  const Attention attention = site.definition().attention(site);
  const Expr row = at / attention.columns;
  const auto state = [&](Expr part, std::int64_t which) {
    return load(site.table.address(parts.states, kState, presence), state_offset(parts, part, row) + which);
  };
  const auto over_parts = [&](Fold kind, const Term& term) { return fold(site, kind, kState, parts.count, at, term); };
  const Expr zero = site.table.number(kState, 0);
  const auto is_positive = [&](Expr x) { return call("greater", ElementType::boolean, {x, zero}); };
  const auto usable = [&](Expr x) { return attention.zeroed == Zeroed::nan ? select(is_positive(x), x, zero) : x; };

  const Expr greatest = over_parts(Fold::max, [&](Expr part) { return state(part, 0); });
  const auto share = [&](Expr part) { return apply("exp", {apply("sub", {state(part, 0), greatest})}); };
  const Expr weights = over_parts(Fold::sum, [&](Expr part) { return apply("mul", {share(part), state(part, 1)}); });
  const Expr mixed = over_parts(Fold::sum, [&](Expr part) {
    return apply("mul", {usable(share(part)), load_sum(parts, site, part, at, presence)});
  });
  const Expr inverse = apply("reciprocal", {weights});
  Expr factor = inverse;
  if (attention.zeroed == Zeroed::nan) factor = select(is_positive(weights), inverse, zero);
  if (attention.zeroed == Zeroed::hidden) factor = select(cast(weights, ElementType::boolean), inverse, zero);
  return narrow(unless_no_keys(attention, apply("mul", {mixed, factor})), site.element());
}

}  // namespace

Parts allocate_parts(Buffers& buffers, const Operation& operation, std::int64_t count, Swap order) {
  const Size sums = count * count_of(operation.shape());
  Parts parts{count, {.buffer = buffers.add(sum_type_of(operation), sums), .order = order}};
  if (operation.role() == FusionRole::attention) {
    parts.states = buffers.add(kState, 2 * sums / operation.shape().back());
  }
  return parts;
}

Store store_sum(const Parts& parts, const Operation& operation, Expr part, Expr at, Expr sum) {
  return {sum->table->address(parts.sums.buffer, sum->type), sum_offset(parts, operation, part, at), sum};
}

std::vector<Store> store_state(const Parts& parts, Expr part, Expr row, Expr greatest, Expr weights) {
  const Expr address = row->table->address(parts.states, kState);
  const Expr offset = state_offset(parts, part, row);
  return {{address, offset, greatest}, {address, offset + 1, weights}};
}

Expr unless_no_keys(const Attention& attention, Expr result) {
  Expressions& table = *result->table;
  if (is_positive_with(attention.depth, attention.rows)) return result;
  return select(inside(table.index(0), attention.depth), result, table.number(result->type, 0));
}

Expr join_parts(const Parts& parts, const Site& site, Expr at, Size presence) {
  if (site.role() == FusionRole::attention) return join_attention(parts, site, at, presence);
  // Written out, so that all the loads are in flight at once.
  Expr total = load_sum(parts, site, site.table.index(0), at, presence);
  for (std::int64_t part = 1; part < parts.count; ++part) {
    total = apply("add", {total, load_sum(parts, site, site.table.index(part), at, presence)});
  }
  return site.definition().product(site).finish(total, site.element());
}

}  // namespace regraft::rocm
