#include "backends/rocm/operators/folds.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>

namespace regraft::rocm {

Expr identity(Expressions& table, Fold fold, ElementType type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (fold == Fold::sum || fold == Fold::product) return table.number(type, fold == Fold::sum ? 0 : 1);
  if (is_float(type)) return table.number(type, fold == Fold::max ? -kInfinity : kInfinity);
  if (type == ElementType::boolean) return table.truth(fold == Fold::min);
  return table.intern(
      {Form::literal, type, fmt::format("{}<{}>", fold == Fold::max ? "kLowest" : "kHighest", name(type))});
}

Expr fold(const Site& site, Fold kind, ElementType type, std::int64_t count, Expr at, const Term& term) {
  static constexpr std::array kCombiners{"add", "mul", "max", "min"};
  return site.context.combine(kCombiners[static_cast<std::size_t>(kind)],
                              identity(site.table, kind, compute_type(type)), count, at,
                              [&](Expr step) { return widen(term(step)); });
}

Expr find_extreme(const Site& site, Fold kind, bool last, std::int64_t count, Expr at, const Term& term) {
  const Expr extreme = fold(site, kind, site.element(0), count, at, term);
  const Fold choice = last ? Fold::max : Fold::min;
  return fold(site, choice, ElementType::i64, count, at, [&](Expr step) {
    const Expr value = widen(term(step));
    const Expr is_extreme = apply("logical_or", {call("equal", ElementType::boolean, {value, extreme}),
                                                 call("is_nan", ElementType::boolean, {value})});
    return select(is_extreme, cast(step, ElementType::i64), identity(site.table, choice, ElementType::i64));
  });
}

}  // namespace regraft::rocm
