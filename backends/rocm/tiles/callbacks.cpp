#include "backends/rocm/tiles/callbacks.hpp"

#include <numeric>

#include "backends/rocm/plan/parts.hpp"

namespace regraft::rocm {
namespace {

/// Whether some load takes the lanes one at a time.
bool gathers(Expr value, Expr lane) {
  return std::ranges::any_of(reachable({value}),
                             [&](Expr part) { return part->form == Form::load && part->depends_on(lane); });
}

/// Makes the callback give a `Source`, if it only loads a whole chunk, or zeros in its place.
void try_source(Callback& callback, Expr lane) {
  Expr value = callback.result;
  Expr is_present = callback.condition;
  while (const std::optional<Selection> choice = selection_of(value)) {
    if (choice->when_false != value->table->number(value->type, 0) || choice->condition->depends_on(lane)) return;
    is_present = both(is_present, choice->condition);
    value = choice->when_true;
  }
  if (value->form != Form::element) return;
  callback.result = value->operands[0];
  callback.condition = is_present;
}

}  // namespace

Expr zero_outside(Expr index, Size extent, const std::function<Expr(Expr index)>& element) {
  const Expr value = element(confine(index, extent));
  return select(inside(index, extent), value, value->table->number(value->type, 0));
}

Expr any_outside(const Unit& unit, Expr index, Size extent, const std::function<Expr(Expr index)>& element) {
  return unit.copies_directly ? zero_outside(index, extent, element) : element(confine(index, extent));
}

Callback chunk_reader(std::string name, Builder& builder, const Unit& unit, std::vector<Expr> parameters,
                      std::int64_t lines, std::int64_t length,
                      const std::function<Expr(Expr line, Expr place)>& element) {
  Expressions& table = builder.table();
  const Expr line = table.variable("line", lines);
  const Expr chunk = table.variable("chunk", length / unit.per_chunk());
  parameters.insert(parameters.end(), {line, chunk});
  Callback callback{{.condition = table.truth(true)}, std::move(name), std::move(parameters)};
  for (std::int64_t lanes = unit.per_chunk();; lanes /= 2) {
    const Expr part = table.variable("part", unit.per_chunk() / lanes, Loop::unrolled);
    const Expr lane = table.variable("lane", lanes, Loop::lanes);
    callback.loops = {part, lane};
    callback.result = element(line, (chunk * unit.per_chunk()) + (part * lanes) + lane);
    if (lanes == unit.per_chunk()) try_source(callback, lane);
    if (lanes == 1 || !gathers(callback.result, lane)) return callback;
  }
}

Callback result_writer(const Task& task, Builder& builder, const Site& site, const Tiling& tiling,
                       const ResultTile& tile, Expr part, ElementType sum_type,
                       const std::function<Expr(Expr)>& finish) {
  constexpr std::int64_t kLongestRun = 8;
  Expressions& table = builder.table();
  const Parts* parts = task.buffers.parts(site.result());
  const std::int64_t longest =
      std::min(kLongestRun, std::int64_t{kChunkBytes} * 8 / info(parts != nullptr ? sum_type : site.element()).bits);
  for (std::int64_t lanes = std::gcd(tile.columns.multiple(), longest);; lanes /= 2) {
    const Expr row = table.variable("row", tiling.rows);
    const Expr run = table.variable("run", tiling.columns / lanes);
    const Expr lane = table.variable("lane", lanes, Loop::lanes);
    const Expr totals = table.parameter("totals", sum_type);
    const Expr column = tile.first_column + (run * lanes) + lane;
    const Expr at = tile.position(confine(tile.first_row + row, tile.rows), confine(column, tile.columns));
    const Expr is_inside = both(inside(tile.first_row + row, tile.rows), inside(column - lane, tile.columns));
    Callback callback{{.loops = {lane}, .condition = is_inside}, "finish", {row, run, totals}};
    if (parts != nullptr) {
      callback.stores = {store_sum(*parts, site, part, at, element_at(totals, lane))};
    } else {
      builder.provide(site.result(), at, finish(element_at(totals, lane)));
      callback.stores = task.stores(builder, at);
    }
    if (lanes == 1 || adjacent_lane(callback.stores[0].offset)) return callback;
  }
}

}  // namespace regraft::rocm
