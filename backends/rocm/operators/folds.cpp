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

Expr fold(const Site& site, Fold kind, ElementType type, Size count, Expr at, const Term& term) {
  static constexpr std::array kCombiners{"add", "mul", "max", "min"};
  return site.context.combine(kCombiners[static_cast<std::size_t>(kind)],
                              identity(site.table, kind, compute_type(type)), count, at,
                              [&](Expr step) { return widen(term(step)); });
}

Expr is_extreme(Expr term, Expr extreme) {
  const Expr is_equal = call("equal", ElementType::boolean, {widen(term), extreme});
  return apply("logical_or", {is_equal, call("is_nan", ElementType::boolean, {widen(term)})});
}

}  // namespace regraft::rocm
