// The kernel of attention. Whatever elementwise operators lie between the first product and the softmax are generated
// into the callback that makes the scores, so one kernel serves masks, biases, caps and relative positions alike.
#include <fmt/format.h>

#include <array>

#include "backends/rocm/plan/parts.hpp"
#include "backends/rocm/tiles/callbacks.hpp"
#include "backends/rocm/tiles/kernels.hpp"

namespace regraft::rocm {
namespace {

constexpr ElementType kScore = ElementType::f32;
constexpr std::array kZeroed{"none", "hidden", "nan"};

class AttentionKernel {
 public:
  explicit AttentionKernel(const Task& task) : task_(task) {
    if (!task.group.products.empty()) {
      const Site site = builder_.site(task.group.products[0]);
      scores_ = site.definition().product(site);
    }
    // The last rows of a causal head see the most keys. They go first, so that the short blocks fill the end.
    const Size down = divide_up(attention_.rows, tiling_.rows);
    const Size in_period = attention_.is_causal ? exact_quotient(attention_.period, tiling_.rows).value_or(down) : 1;
    const Shape grid{in_period, attention_.batch, down == in_period ? 1 : down / in_period,
                     divide_up(attention_.columns, tiling_.columns), task.group.method.splits};
    blocks_ = count_of(grid);
    const std::vector<Expr> block = coordinates(table_.coordinate("block_index()", blocks_), grid);
    batch_ = block[1];
    first_row_ = ((block[2] * grid[0]) - block[0] + (grid[0] - 1)) * tiling_.rows;
    first_column_ = block[3] * tiling_.columns;
    part_ = block[4];
  }

  Scheduled run() {
    const std::int64_t key_width = scores_ ? scores_->depth.fixed() : 0;
    const ResultTile results{first_row_, first_column_, attention_.rows, attention_.columns,
                             [&](Expr row, Expr column) { return (whole_row(row) * attention_.columns) + column; }};
    const Callback finish = result_writer(task_, builder_, site_, tiling_, results, part_, kScore, [&](Expr mixed) {
      return narrow(unless_no_keys(attention_, mixed), site_.element());
    });
    Kernel kernel = builder_.kernel(blocks_, std::int64_t{tiling_.waves()} * unit_.lanes);
    kernel.callbacks = {read_queries(), read_keys(), read_values(), make_scores(), write_states(), finish};
    kernel.arguments = {first_row_,
                        table_.index(attention_.rows),
                        part_ * tiles_,
                        table_.index(tiles_),
                        table_.index(attention_.depth),
                        table_.index(attention_.period),
                        table_.index(attention_.reach),
                        table_.number(kScore, scale_)};
    kernel.shared_bytes = attention_shared_bytes(unit_, tiling_, key_width);
    kernel.callee = fmt::format(
        "attend<{}, AttentionShape{{.rows = {}, .keys = {}, .waves = {}, .key_width = {}, .value_width = {},"
        "\n      .zeroed = Zeroed::{}, .is_partial = {}, .run = {}, .shared_bytes = {}}}>",
        unit_.name, tiling_.rows, tiling_.depth, tiling_.waves(), padded_key_width(unit_, key_width), tiling_.columns,
        kZeroed[static_cast<std::size_t>(attention_.zeroed)], parts_ != nullptr, finish.loops[0]->extent().fixed(),
        kernel.shared_bytes);
    std::set<ir::OperandId> computed = builder_.computed();
    computed.insert(site_.result());
    return {"attention", std::move(kernel), std::move(computed)};
  }

 private:
  /// Counted through the batch.
  [[nodiscard]] Expr whole_row(Expr row) const { return (batch_ * attention_.rows) + row; }
  [[nodiscard]] Expr own_row(Expr line) const { return confine(first_row_ + line, attention_.rows); }
  [[nodiscard]] Expr key(Expr line) const { return (tile_ * tiling_.depth) + line; }

  /// Scores that come from no product have one of zeros, which the compiler drops.
  Callback read_factor(std::string name, std::vector<Expr> parameters, std::int64_t lines,
                       const std::function<Expr(const Site&, Expr batch, Expr line, Expr depth)>& factor) {
    const auto element = [&](Expr line, Expr place) {
      if (!scores_) return table_.number(site_.element(1), 0);
      const Site site = builder_.site(task_.group.products[0]);
      return zero_outside(place, scores_->depth, [&](Expr depth) {
        return factor(site, batch_ / (scores_->rows / attention_.rows), line, depth);
      });
    };
    return chunk_reader(std::move(name), builder_, unit_, std::move(parameters), lines,
                        padded_key_width(unit_, scores_ ? scores_->depth.fixed() : 0), element);
  }

  Callback read_queries() {
    return read_factor("queries", {}, tiling_.rows, [&](const Site& site, Expr batch, Expr line, Expr depth) {
      return any_outside(unit_, first_row_ + line, attention_.rows,
                         [&](Expr row) { return scores_->left(site, batch, whole_row(row) % scores_->rows, depth); });
    });
  }

  Callback read_keys() {
    return read_factor("keys", {tile_}, tiling_.depth, [&](const Site& site, Expr batch, Expr line, Expr depth) {
      return any_outside(unit_, key(line), attention_.depth,
                         [&](Expr own) { return scores_->right(site, batch, own, depth); });
    });
  }

  Callback read_values() {
    return chunk_reader("values", builder_, unit_, {tile_}, tiling_.depth, tiling_.columns, [&](Expr line, Expr place) {
      const Expr column = confine(first_column_ + place, attention_.columns);
      return zero_outside(key(line), attention_.depth,
                          [&](Expr own) { return attention_.right(site_, batch_, column, own); });
    });
  }

  Callback make_scores() {
    const Expr line = table_.variable("row", tiling_.rows);
    const Expr pair = table_.variable("pair", tiling_.depth / 2);
    const Expr lane = table_.variable("lane", 2, Loop::lanes);
    const Expr products = table_.parameter("products", kScore);
    const Expr column = confine(key((pair * 2) + lane), attention_.depth);
    const Expr sum = element_at(products, lane);
    Expr product;
    if (scores_) {
      product = scores_->finish(sum, task_.graph.type(task_.group.products[0]).element);
      builder_.provide(task_.group.products[0], (whole_row(own_row(line)) * attention_.depth) + column, product);
    }
    Expr score = widen(attention_.left(site_, batch_, own_row(line), column));
    // A factor that is all there is to the scores costs nothing in the exponent.
    if (score == product && scores_->scale > 0 && product->type == kScore) {
      score = sum;
      scale_ = scores_->scale;
    }
    return {{.loops = {lane}, .condition = table_.truth(true)}, "score", {tile_, line, pair, products}, score};
  }

  Callback write_states() {
    const Expr line = table_.variable("row", tiling_.rows);
    const Expr greatest = table_.parameter("greatest", kScore);
    const Expr weights = table_.parameter("weights", kScore);
    const Expr is_own = both(inside(first_row_ + line, attention_.rows), inside(first_column_, 1));
    Callback callback{{.condition = is_own}, "note", {line, greatest, weights}};
    if (parts_ != nullptr) callback.stores = store_state(*parts_, part_, whole_row(own_row(line)), greatest, weights);
    return callback;
  }

  const Task& task_;
  Builder builder_ = task_.builder();
  Expressions& table_ = builder_.table();
  Site site_ = builder_.site(task_.group.attention);
  Attention attention_ = site_.definition().attention(site_);
  Unit unit_ = unit_for(task_.architecture, site_.element(1));
  Tiling tiling_ = task_.group.method.tiling;
  const Parts* parts_ = task_.buffers.parts(site_.result());
  /// Of keys, for one block.
  Size tiles_ = maximum(divide_up(attention_.depth, Size(tiling_.depth) * task_.group.method.splits), 1);
  Expr tile_ = table_.variable("tile", attention_.depth.is_fixed() ? divide_up(attention_.depth, tiling_.depth)
                                                                   : tiles_* task_.group.method.splits);
  std::optional<Product> scores_;
  float scale_ = 1;
  Size blocks_;
  Expr batch_;
  Expr first_row_;
  Expr first_column_;
  Expr part_;
};

}  // namespace

Scheduled schedule_attention(const Task& task) { return AttentionKernel(task).run(); }

}  // namespace regraft::rocm
