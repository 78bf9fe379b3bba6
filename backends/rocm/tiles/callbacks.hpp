// The callbacks through which a kernel on tiles reads its operands and stores its results.
#pragma once

#include <functional>

#include "backends/rocm/plan/schedules.hpp"
#include "backends/rocm/tiles/units.hpp"

namespace regraft::rocm {

/// The element where the index is inside the extent, and elsewhere 0.
Expr zero_outside(Expr index, Size extent, const std::function<Expr(Expr index)>& element);

/// The same for a row or a column, whose results past the end are dropped. Any value will do there, so it is 0 only
/// where that saves the load: many copies of one line at once are slow.
Expr any_outside(const Unit& unit, Expr index, Size extent, const std::function<Expr(Expr index)>& element);

/// Reads one chunk of a tile with `lines` of `length` elements, with the widest loads that its elements allow. Its
/// parameters are the given ones, and then the line and the chunk.
Callback chunk_reader(std::string name, Builder& builder, const Unit& unit, std::vector<Expr> parameters,
                      std::int64_t lines, std::int64_t length,
                      const std::function<Expr(Expr line, Expr place)>& element);

/// Where a block's tile of results lies in a matrix of `rows` by `columns`.
struct ResultTile {
  Expr first_row;
  Expr first_column;
  Size rows;
  Size columns;
  std::function<Expr(Expr row, Expr column)> position;  ///< In the operator's result.
};

/// Takes runs of sums as `deliver` gives them. It stores them as they are if the depth is split, and otherwise hands
/// what `finish` makes of them to the task.
Callback result_writer(const Task& task, Builder& builder, const Site& site, const Tiling& tiling,
                       const ResultTile& tile, Expr part, ElementType sum_type,
                       const std::function<Expr(Expr)>& finish);

}  // namespace regraft::rocm
