// The kernel of a matrix product or a convolution.
#include <fmt/format.h>

#include <numeric>

#include "backends/rocm/tiles/callbacks.hpp"
#include "backends/rocm/tiles/kernels.hpp"

namespace regraft::rocm {
namespace {

/// One operand, and the axis of the result that it gives.
struct Side {
  Size extent = 1;
  std::function<Expr(Expr batch, Expr side, Expr depth)> element;
  bool usually_along_depth = false;
};

/// A product as tiles see it. The images of a convolution are more columns, so that small ones fill a tile. A result
/// that is stored by columns is computed as its transpose, so that its stores are adjacent.
struct Matrices {
  Side left;
  Side right;
  Size batch = 1;
  std::function<Expr(Expr batch, Expr row, Expr column)> position;

  Matrices(const Product& product, const Site& site) : batch(exact_quotient(product.batch, product.images).value()) {
    const auto whole_batch = [&product, groups = batch](Expr group, Expr column) {
      return (column / product.columns * groups) + group;
    };
    left = {product.rows, [&](Expr group, Expr row, Expr depth) { return product.left(site, group, row, depth); },
            true};
    right = {product.columns * product.images, [&, whole_batch](Expr group, Expr column, Expr depth) {
               return product.right(site, whole_batch(group, column), column % product.columns, depth);
             }};
    position = [&, whole_batch](Expr group, Expr row, Expr column) {
      return (((whole_batch(group, column) * product.rows) + row) * product.columns) + (column % product.columns);
    };
  }

  void turn() {
    std::swap(left, right);
    position = [unturned = position](Expr group, Expr row, Expr column) { return unturned(group, column, row); };
  }
};

bool is_stored_by_columns(const Task& task, const Matrices& matrices, Expressions& table) {
  const Expr row = table.variable("row", matrices.left.extent);
  const Expr at = matrices.position(table.index(0), row, table.variable("column", matrices.right.extent));
  return Linear(task.order(at)).coefficient(row) == 1;
}

/// The depths that one block takes.
struct Depths {
  Size whole;
  std::int64_t in_slice = 0;
  Expr slice;
  Expr first;  ///< Of that slice.
};

struct OperandReader {
  Callback callback;
  bool along_depth = false;
};

OperandReader read_operand(std::string name, Builder& builder, const Unit& unit, const Side& side, Expr batch,
                           Expr first, std::int64_t count, const Depths& depths) {
  const Expr any_side = builder.table().variable("side", side.extent);
  const Expr any_depth = builder.table().variable("depth", depths.whole);
  const bool along_depth =
      runs_along_depth(side.element(batch, any_side, any_depth), any_side, any_depth, side.usually_along_depth);
  const auto element = [&](Expr line, Expr place) {
    return any_outside(unit, first + (along_depth ? line : place), side.extent, [&](Expr own) {
      return zero_outside(depths.first + (along_depth ? place : line), depths.whole,
                          [&](Expr depth) { return side.element(batch, own, depth); });
    });
  };
  return {chunk_reader(std::move(name), builder, unit, {depths.slice}, along_depth ? count : depths.in_slice,
                       along_depth ? depths.in_slice : count, element),
          along_depth};
}

}  // namespace

Scheduled schedule_product(const Task& task) {
  Builder builder = task.builder();
  Expressions& table = builder.table();
  const Site site = builder.site(task.group.products[0]);
  const Product product = site.definition().product(site);
  const Unit unit = unit_for(task.architecture, site.element(0));
  const Method& method = task.group.method;
  Matrices matrices(product, site);
  Tiling tiling = method.tiling;
  if (is_stored_by_columns(task, matrices, table)) {
    matrices.turn();
    tiling = tiling.turned();
  }

  // Blocks that run together take a band of rows, so that the cache holds what they share of both operands.
  const Size down = divide_up(matrices.left.extent, tiling.rows);
  const Size band = task.typical(down) <= 16 ? down : std::gcd(down.multiple(), 8);
  const Shape grid{matrices.batch, method.splits, down == band ? 1 : down / band,
                   divide_up(matrices.right.extent, tiling.columns), band};
  Kernel kernel = builder.kernel(count_of(grid), std::int64_t{tiling.waves()} * unit.lanes);
  const std::vector<Expr> block = coordinates(table.coordinate("block_index()", kernel.blocks), grid);
  const Expr batch = block[0];
  const Expr part = block[1];
  const ResultTile tile{((block[2] * band) + block[4]) * tiling.rows, block[3] * tiling.columns, matrices.left.extent,
                        matrices.right.extent, std::bind_front(matrices.position, batch)};

  const Size slices = maximum(divide_up(product.depth, Size(tiling.depth) * method.splits), 1);
  const std::int64_t most_slices = std::min<std::int64_t>(slices.bounds().high, INT32_MAX);
  const Expr slice = table.variable("slice", slices);
  const Depths depths{product.depth, tiling.depth, slice, ((part * slices) + slice) * tiling.depth};
  const OperandReader left =
      read_operand("left", builder, unit, matrices.left, batch, tile.first_row, tiling.rows, depths);
  const OperandReader right =
      read_operand("right", builder, unit, matrices.right, batch, tile.first_column, tiling.columns, depths);
  const Callback finish = result_writer(task, builder, site, tiling, tile, part, sum_type(site.element(0)),
                                        [&](Expr total) { return product.finish(total, site.element()); });
  // Registers hold one slice, so more stages would only lengthen the start.
  if (left.callback.result->form != Form::pack || right.callback.result->form != Form::pack) tiling.stages = 2;

  const int wave_side = std::min(tiling.rows / tiling.waves_down, tiling.columns / tiling.waves_along);
  const bool is_wide = !unit.wide_name.empty() && wave_side > kUnitSide;
  kernel.shared_bytes = product_shared_bytes(unit, tiling, most_slices);
  kernel.arguments = {table.index(slices)};
  kernel.callbacks = {left.callback, right.callback, finish};
  kernel.callee = fmt::format(
      "multiply<{}, ProductShape{{.rows = {}, .columns = {}, .depth = {}, .waves_down = {}, .waves_along = {}, "
      ".waves_deep = {},\n      .slices = {}, .stages = {}, .left_along_depth = {}, .right_along_depth = {}, .run = "
      "{}, "
      ".shared_bytes = {}}}>",
      is_wide ? unit.wide_name : unit.name, tiling.rows, tiling.columns, tiling.depth, tiling.waves_down,
      tiling.waves_along, tiling.waves_deep, most_slices, tiling.stages, left.along_depth, right.along_depth,
      finish.loops[0]->extent().fixed(), kernel.shared_bytes);
  std::set<ir::OperandId> computed = builder.computed();
  computed.insert(task.group.products[0]);
  return {"product", std::move(kernel), std::move(computed)};
}

}  // namespace regraft::rocm
