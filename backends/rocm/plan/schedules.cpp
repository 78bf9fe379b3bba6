#include "backends/rocm/plan/schedules.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "backends/rocm/tiles/kernels.hpp"

namespace regraft::rocm {
namespace {

constexpr std::int64_t kBlock = 128;
constexpr std::int64_t kWavefront = 64;
constexpr std::int64_t kWidestAccess = 16;
/// About as many threads as a large device runs at once. Below it, more threads beat more work for each.
constexpr std::int64_t kFullDevice = std::int64_t{1} << 18U;
/// The accesses that a thread has in flight, and the most of a row that it keeps in registers.
constexpr std::int64_t kSteps = 4;

std::int64_t power_of_two(std::int64_t at_least) {
  return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(at_least));
}

Expr block_index(Builder& builder, Size blocks) { return builder.table().coordinate("block_index()", blocks); }
Expr thread_index(Builder& builder, std::int64_t threads) {
  return builder.table().coordinate("thread_index()", threads);
}

Scheduled finish(std::string_view kind, const Task& task, Builder& builder, Kernel kernel, Expr at) {
  kernel.stores = task.stores(builder, task.order.inverse()(at));
  return {kind, std::move(kernel), builder.computed()};
}

/// Whether an access covers enough of the kernel's positions to count as traffic, as a bias does not.
bool is_streamed(Expr offset, Size count, const Typical& typical) {
  return typical(offset->range.high - offset->range.low) >= typical(count) / 4;
}

/// Whether the traffic that varies with the lanes is all in accesses that cover them at once.
bool is_wide(const Kernel& kernel, Size count, const Typical& typical, std::int64_t lanes) {
  const auto varies = [](Expr offset) {
    return std::ranges::any_of(offset->variables, [](Expr variable) { return variable->is_loop(Loop::lanes); });
  };
  const auto fits = [&](Expr address) { return lanes * info(address->type).bits / 8 <= kWidestAccess; };
  for (const Expr value : kernel.expressions()) {
    if (value->form != Form::load && value->form != Form::pack) continue;
    const Expr offset = value->operands[1];
    if (is_streamed(offset, count, typical) && (value->form == Form::load ? varies(offset) : !fits(value)))
      return false;
  }
  return std::ranges::all_of(kernel.stores, [&](const Store& store) {
    return !varies(store.offset) || (adjacent_lane(store.offset) && fits(store.address));
  });
}

/// The kernel with the most lanes, among the divisors of `run`, that makes only wide accesses.
template <class Build>
Scheduled widest(const Task& task, Size count, std::int64_t run, const Build& build) {
  for (std::int64_t lanes = std::gcd(run, kWidestAccess);; lanes /= 2) {
    Scheduled candidate = build(lanes);
    if (lanes == 1 || is_wide(candidate.kernel, count, task.typical, lanes)) return candidate;
  }
}

Scheduled map(const Task& task, std::int64_t lanes) {
  Builder builder = task.builder();
  const Size chunks = task.count / lanes;
  const bool is_serial = task.group.schedule == Schedule::serial;
  const std::int64_t steps = !is_serial && task.typical(chunks) >= kSteps * kFullDevice ? kSteps : 1;
  const std::int64_t threads = task.typical(chunks) >= kFullDevice / 8 ? kBlock : kWavefront;
  Kernel kernel = builder.kernel(divide_up(chunks, steps * threads), threads);
  const Expr step = builder.table().variable("step", steps, Loop::unrolled);
  const Expr lane = builder.table().variable("lane", lanes, Loop::lanes);
  const Expr chunk =
      (((block_index(builder, kernel.blocks) * steps) + step) * threads) + thread_index(builder, threads);
  kernel.loops = {step, lane};
  kernel.condition = inside(chunk, chunks);
  return finish(is_serial ? "serial" : "map", task, builder, std::move(kernel),
                (confine(chunk, chunks) * lanes) + lane);
}

/// Positions as `[outer, side, run]`, where a load is adjacent along `side`, and strided for the first `strided_run` of
/// `run`.
struct Transposition {
  Size side;
  Size run;
  Size strided_run;
};

std::optional<Transposition> transposition_of(Expr offset, Expr at, const Typical& typical) {
  Transposition found;
  for (const auto& [term, weight] : Linear(offset).terms) {
    const Expr whole = term->form == Form::remainder ? term->operands[0] : term;
    if (whole == at && !at_most(weight, 1)) found.strided_run = term->extent();
    if (weight == 1 && whole->form == Form::quotient && whole->operands[0] == at) {
      found.side = term->extent();
      found.run = whole->numbers[0];
    }
  }
  const bool is_worthwhile = typical(found.side) >= 4 && typical(found.strided_run) >= 4;
  return is_worthwhile && divides(found.side * found.run, at->extent()) ? std::optional(found) : std::nullopt;
}

std::optional<Transposition> find_transposition(const Task& task) {
  Builder builder = task.builder();
  const Expr at = builder.table().variable("at", task.count);
  for (const Expr value : finish({}, task, builder, builder.kernel(1, 1), at).kernel.expressions()) {
    if (value->form != Form::load || !is_streamed(value->operands[1], task.count, task.typical)) continue;
    if (const auto found = transposition_of(value->operands[1], at, task.typical)) return found;
  }
  return std::nullopt;
}

/// Each thread turns a square of `lanes` by `lanes` in its registers, and a block's squares make a tile that is long
/// enough in both directions to use whole cache lines.
Scheduled transpose(const Task& task, Transposition shape, std::int64_t lanes) {
  Builder builder = task.builder();
  const Size sides = shape.side / lanes;
  const Size runs = shape.run / lanes;
  const std::int64_t tile_sides =
      std::min(power_of_two(task.typical(sides)), kBlock / std::min<std::int64_t>(power_of_two(task.typical(runs)), 8));
  const std::int64_t tile_runs = kBlock / tile_sides;
  const Shape tiles{task.count / (shape.side * shape.run), divide_up(sides, tile_sides), divide_up(runs, tile_runs)};
  Kernel kernel = builder.kernel(count_of(tiles), kBlock);
  const std::vector<Expr> tile = coordinates(block_index(builder, kernel.blocks), tiles);
  const Expr side = (tile[1] * tile_sides) + (thread_index(builder, kBlock) / tile_runs);
  const Expr run = (tile[2] * tile_runs) + (thread_index(builder, kBlock) % tile_runs);
  const Expr line = builder.table().variable("line", lanes, Loop::lanes);
  const Expr lane = builder.table().variable("lane", lanes, Loop::lanes);
  kernel.loops = {line, lane};
  kernel.condition = both(inside(side, sides), inside(run, runs));
  const Expr at = (((tile[0] * shape.side) + (confine(side, sides) * lanes) + line) * shape.run) +
                  (confine(run, runs) * lanes) + lane;
  return finish("transpose", task, builder, std::move(kernel), at);
}

/// `member` is a thread's place in its team, and `name` tells its loops from another team's.
Team share_columns(Expressions& table, Size columns, std::int64_t lanes, std::int64_t threads, Expr member, Expr row,
                   std::int64_t most_unrolled, std::string_view name = {}) {
  const Size chunks = columns / lanes;
  const std::int64_t size = member->extent().fixed();
  const Size steps = divide_up(chunks, size);
  const bool is_short = steps.is_fixed() && at_most(steps, most_unrolled);
  const Expr step = table.variable(fmt::format("{}step", name), steps, is_short ? Loop::unrolled : Loop::serial);
  const Expr lane = table.variable(fmt::format("{}lane", name), lanes, Loop::lanes);
  const Expr chunk = (step * size) + member;
  return {columns, size, threads, row, (confine(chunk, chunks) * lanes) + lane, inside(chunk, chunks), {step, lane}};
}

Expr member_of(Expressions& table, std::int64_t team) {
  return table.coordinate(fmt::format("remainder<{}>(thread_index())", team), team);
}

Expr team_of(Expressions& table, std::int64_t team, std::int64_t threads) {
  return table.coordinate(fmt::format("quotient<{}>(thread_index())", team), threads / team);
}

/// Thin products. A block first computes their one row into shared memory, normalising it if need be, and then a team
/// takes each of a few columns. So a decoder's layer needs no launch for its norms, and reads little but its weights.
Scheduled thin(const Task& task, std::int64_t lanes) {
  constexpr std::int64_t kMostLoads = 12;
  const Group& group = task.group;
  Builder builder = task.builder();
  Expressions& table = builder.table();
  const Site site = builder.site(group.products[0]);
  const Product product = site.definition().product(site);
  // A team that divides the depth loads nothing twice.
  const std::int64_t depth = product.depth.fixed();
  const std::int64_t chunks = depth / lanes;
  const std::int64_t widest_team = std::min<std::int64_t>(power_of_two(depth / kStagedColumns + 1) / 2, 32);
  const std::int64_t team = std::max(std::gcd(chunks, std::max<std::int64_t>(widest_team, 1)),
                                     std::clamp<std::int64_t>(power_of_two(chunks / kMostLoads), 4, 32));
  const std::int64_t threads = team * kStagedColumns;
  const Shape grid{product.rows, divide_up(product.columns, kStagedColumns)};
  Kernel kernel = builder.kernel(count_of(grid), threads);
  const std::vector<Expr> block = coordinates(block_index(builder, kernel.blocks), grid);

  const ElementType type = site.element(0);
  std::int64_t row_lanes = lanes;
  while (row_lanes > 1 && round_up(depth, threads * row_lanes) > depth + (depth / 8)) row_lanes /= 2;
  const Team all =
      share_columns(table, depth, row_lanes, threads, thread_index(builder, threads), block[0], kMostLoads, "row_");
  builder.set_team(all);
  const Expr staged = builder.element(group.staged, (block[0] * product.depth) + all.column);
  kernel.staging = {all.loops, all.has_column, {builder.store({BufferId::shared}, all.column, staged)}};
  kernel.shared_bytes = round_up(depth * info(type).bits / 8, kWidestAccess);

  const Expr member = member_of(table, team);
  const Expr column = (block[1] * kStagedColumns) + team_of(table, team, threads);
  const Expr at = (block[0] * product.columns) + confine(column, product.columns);
  builder.set_team(share_columns(table, product.depth, lanes, threads, member, at, kMostLoads));
  kernel.condition = both(inside(column, product.columns), inside(member, 1));
  Scheduled scheduled = finish("thin", task, builder, std::move(kernel), at);
  const auto is_simple = [](Expr variable) {
    return variable->form == Form::coordinate || variable->is_loop(Loop::unrolled);
  };
  for (const Expr value : scheduled.kernel.expressions()) {
    if (value->form == Form::pack && value->operands[0]->buffer() != BufferId::shared &&
        task.buffers.is_weight(value->operands[0]->buffer()) && !value->operands[1]->reads_memory &&
        std::ranges::all_of(value->variables, is_simple)) {
      scheduled.kernel.early_loads.push_back(value);
    }
  }
  return scheduled;
}

Scheduled rows(const Task& task, std::int64_t lanes) {
  const Group& group = task.group;
  Builder builder = task.builder();
  Expressions& table = builder.table();
  const Size chunks = group.columns / lanes;
  const bool is_full = task.typical(group.rows * chunks) >= kFullDevice;
  const std::int64_t usual = task.typical(chunks);
  const std::int64_t wanted = is_full ? std::max(divide_up(usual, kSteps), std::min<std::int64_t>(usual, 16)) : usual;
  const std::int64_t team = std::min<std::int64_t>(power_of_two(wanted), 1024);
  const std::int64_t threads = std::max(team, is_full ? kBlock : kWavefront);
  Kernel kernel = builder.kernel(divide_up(group.rows, threads / team), threads);

  const Expr member = member_of(table, team);
  const Expr row = (block_index(builder, kernel.blocks) * (threads / team)) + team_of(table, team, threads);
  const Team shared = share_columns(table, group.columns, lanes, threads, member, confine(row, group.rows), kSteps);
  builder.set_team(shared);
  const bool stores_rows = task.count != group.rows;
  if (stores_rows) kernel.loops = shared.loops;
  kernel.condition = both(inside(row, group.rows), stores_rows ? shared.has_column : inside(member, 1));
  const Expr at = stores_rows ? (shared.row * group.columns) + shared.column : shared.row;
  return finish("rows", task, builder, std::move(kernel), at);
}

}  // namespace

bool runs_along_depth(Expr element, Expr side, Expr depth, bool usual) {
  bool follows_side = false;
  bool follows_depth = false;
  for (const Expr value : reachable({element})) {
    if (value->form != Form::load) continue;
    for (const auto& [term, weight] : Linear(value->operands[1]).terms) {
      // A load that ignores one of the two is a broadcast, and costs little either way.
      if (weight != 1 || !value->depends_on(side) || !value->depends_on(depth)) continue;
      follows_side |= term->depends_on(side);
      follows_depth |= term->depends_on(depth);
    }
  }
  return follows_side == follows_depth ? usual : follows_depth;
}

Scheduled schedule(const Task& task) {
  const Group& group = task.group;
  if (group.schedule == Schedule::serial) return map(task, 1);
  if (group.schedule == Schedule::tiled) return schedule_product(task);
  if (group.schedule == Schedule::attention) return schedule_attention(task);
  if (group.staged != ir::OperandId::none) {
    const std::int64_t bytes = info(task.graph.type(group.staged).element).bits / 8;
    return thin(task, std::gcd(group.columns.fixed(), kWidestAccess / bytes));
  }
  if (group.schedule == Schedule::rows) {
    // A thread keeps `kSteps * lanes` values of each live row in registers, so 8 lanes is the most.
    return widest(task, group.rows * group.columns, std::gcd(group.columns.multiple(), 8),
                  [&](auto lanes) { return rows(task, lanes); });
  }
  if (const std::optional<Transposition> shape = find_transposition(task)) {
    const std::int64_t run = std::gcd(std::gcd(shape->side.multiple(), shape->run.multiple()), 8);
    return widest(task, task.count, run, [&](auto lanes) { return transpose(task, *shape, lanes); });
  }
  return widest(task, task.count, task.count.multiple(), [&](auto lanes) { return map(task, lanes); });
}

}  // namespace regraft::rocm
