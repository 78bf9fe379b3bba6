// The ways to combine a run of terms, shared by reductions, pools and products. Narrow floats are combined as f32.
#pragma once

#include "backends/rocm/operators/definition.hpp"

namespace regraft::rocm {

enum class Fold : std::uint8_t { sum, product, max, min };

/// The value that leaves any other as it is.
Expr identity(Expressions& table, Fold fold, ElementType type);

/// The result at `at`, from `count` terms of the given type.
Expr fold(const Site& site, Fold kind, ElementType type, Size count, Expr at, const Term& term);

/// Whether a term is what a fold by `max` or `min` chose. NaN always is.
Expr is_extreme(Expr term, Expr extreme);

}  // namespace regraft::rocm
