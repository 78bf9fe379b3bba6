#include "backends/rocm/tiles/methods.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "backends/rocm/loops/indices.hpp"
#include "backends/rocm/tiles/costs.hpp"

namespace regraft::rocm {
namespace {

constexpr int kMostRegisters = 256 - kIndexRegisters;
/// A chunk on its way through registers takes two or three more for its addresses.
constexpr int kRegistersOfLoad = 6;
/// The chunks that one thread loads at a time, which bounds the size of the code.
constexpr std::int64_t kMostLoads = 16;
/// Larger slices leave no room on a unit for the first blocks of the next kernel.
constexpr std::int64_t kLargestStage = 48 << 10;
constexpr std::array kSplits{1, 2, 3, 4, 6, 8, 12, 16};

/// Of one slice of both operands.
std::int64_t product_stage_bytes(const Unit& unit, const Tiling& tiling) {
  return std::int64_t{tiling.rows + tiling.columns} * tiling.depth * unit.element_bytes;
}

class Enumerator {
 public:
  Enumerator(const Architecture& architecture, const Problem& problem)
      : hardware_(architecture.hardware), unit_(unit_for(architecture, problem.type)), problem_(problem) {}

  std::vector<Estimate> run() {
    problem_.is_attention ? add_attention_tiles() : add_product_tiles();
    if (problem_.suits_rows) estimates_.push_back({{Method::Kind::rows}, costs_.rows()});
    if (problem_.suits_blas) estimates_.push_back({{Method::Kind::blas}, costs_.blas()});
    std::ranges::stable_sort(estimates_, {}, &Estimate::cycles);
    return std::move(estimates_);
  }

 private:
  [[nodiscard]] std::int64_t staging_registers(const Tiling& tiling, std::int64_t bytes) const {
    return unit_.copies_directly
               ? 0
               : divide_up(bytes / kChunkBytes, std::int64_t{tiling.waves()} * unit_.lanes) * kRegistersOfLoad;
  }

  void add(const Tiling& tiling, int splits, std::int64_t tiles, const Block& block) {
    if (block.shared_bytes > hardware_.shared_bytes || block.registers > kMostRegisters) return;
    estimates_.push_back(
        {{Method::Kind::tiles, tiling, splits}, costs_.tiles(tiling, splits, tiles, block), block.registers});
  }

  /// Calls `visit(splits, slices)` for each split that leaves no block idle, and is not for a full device.
  template <class Visit>
  void each_split(std::int64_t tiles, std::int64_t slices, std::span<const int> choices, const Visit& visit) const {
    for (const int splits : choices) {
      const std::int64_t each = divide_up(slices, splits);
      const bool is_useful = tiles * splits <= std::int64_t{4} * hardware_.units && each * (splits - 1) < slices;
      if (splits == 1 || is_useful) visit(splits, each);
    }
  }

  /// Powers of two, up to the first that covers the extent.
  static std::vector<int> sides(int least, int most, std::int64_t extent) {
    std::vector all{least};
    while (all.back() < std::min<std::int64_t>(most, extent)) all.push_back(2 * all.back());
    return all;
  }

  void add_product_tiles() {
    for (const int rows : sides(kUnitSide, 256, problem_.rows)) {
      for (const int columns : sides(kUnitSide, 256, problem_.columns * problem_.images)) {
        for (const int depth : sides(4 * unit_.per_chunk(), 32 * unit_.per_chunk(), problem_.depth)) {
          const int most = std::min(kPipes, rows / kUnitSide * (columns / kUnitSide) * (depth / unit_.depth));
          for (const int waves : {most, 2 * kPipes}) add_wave_arrangements({rows, columns, depth}, waves);
        }
      }
    }
  }

  /// Waves that do not share the depth take parts of the tile that are as square as can be.
  void add_wave_arrangements(const Tiling& whole, int waves) {
    for (int deep = 1; deep <= waves && deep * unit_.depth <= whole.depth; deep *= 2) {
      Tiling tiling = whole;
      tiling.waves_deep = deep;
      while (tiling.waves() < waves) {
        (tiling.rows / tiling.waves_down > tiling.columns / tiling.waves_along ? tiling.waves_down
                                                                               : tiling.waves_along) *= 2;
      }
      if (tiling.rows < kUnitSide * tiling.waves_down || tiling.columns < kUnitSide * tiling.waves_along) continue;
      add_product(tiling);
    }
  }

  void add_product(Tiling tiling) {
    const std::int64_t down = tiling.rows / tiling.waves_down / kUnitSide;
    const std::int64_t along = tiling.columns / tiling.waves_along / kUnitSide;
    const std::int64_t fragments = (down * unit_.left_registers) + (along * unit_.right_registers);
    const std::int64_t stage = product_stage_bytes(unit_, tiling);
    if (stage > std::min(kLargestStage, kMostLoads * kChunkBytes * tiling.waves() * unit_.lanes)) return;
    const std::int64_t tiles = problem_.batch / problem_.images * divide_up(problem_.rows, tiling.rows) *
                               divide_up(problem_.columns * problem_.images, tiling.columns);
    each_split(tiles, divide_up(problem_.depth, tiling.depth), kSplits, [&](int splits, std::int64_t slices) {
      // Past the stages that cover a trip to memory, more would only take the room of another block.
      const std::int64_t covering = std::clamp<std::int64_t>((96 << 10) / stage, 3, 6);
      tiling.stages = static_cast<int>(unit_.copies_directly ? std::min(covering, slices + 1) : 2);
      add(tiling, splits, tiles,
          {.shared_bytes = product_shared_bytes(unit_, tiling, problem_.depth_varies ? tiling.stages : slices),
           .registers = (down * along * unit_.sum_registers()) + (2 * fragments) + staging_registers(tiling, stage),
           .slices = slices,
           .multiplications = real(tiling.rows) * tiling.columns * tiling.depth,
           .shared_reads = real(stage + (fragments * 4 * unit_.lanes * tiling.waves_down * tiling.waves_along *
                                         tiling.depth / unit_.depth)),
           .loads = real(stage),
           .turned = real(unit_.element_bytes) * tiling.depth *
                     ((problem_.left_is_across ? tiling.rows : 0) + (problem_.right_is_across ? tiling.columns : 0)),
           .trips = slices < tiling.stages ? 0 : 1.0 / (tiling.stages - 1)});
    });
  }

  void add_attention_tiles() {
    const std::int64_t width = round_up(problem_.columns, kUnitSide);
    // Wide values may be shared among blocks, each of which makes the scores again.
    for (std::int64_t pieces = 1; pieces == 1 || pieces * 32 <= width; pieces *= 2) {
      const auto columns = static_cast<int>(round_up(divide_up(width, pieces), kUnitSide));
      for (const int rows : {16, 32, 64, 128}) {
        for (const int keys : sides(std::max(kUnitSide, unit_.depth), 128, problem_.depth)) {
          for (const int waves : {1, 2, 4, 8}) {
            if (rows == waves * kUnitSide || (rows == waves * 2 * kUnitSide && waves == kPipes)) {
              add_attention({.rows = rows, .columns = columns, .depth = keys, .waves_down = waves});
            }
          }
        }
      }
    }
  }

  void add_attention(const Tiling& tiling) {
    static constexpr std::array kKeySplits{1, 2, 4, 8, 16, 32, 64};
    const std::int64_t key_width = padded_key_width(unit_, problem_.key_width);
    const std::int64_t widths = key_width + tiling.columns;
    const std::int64_t down = tiling.rows / tiling.waves_down / kUnitSide;
    const std::int64_t stage = widths * tiling.depth * unit_.element_bytes;
    const std::int64_t registers = (down * (tiling.columns + tiling.depth) / kUnitSide * unit_.sum_registers()) +
                                   (2 * std::int64_t{unit_.right_registers}) + staging_registers(tiling, stage);
    // The least tile is always offered, even if it must spill.
    const bool is_least = tiling.rows == kUnitSide && tiling.depth == std::max(kUnitSide, unit_.depth);
    if (!is_least && stage > 2 * kMostLoads * kChunkBytes * tiling.waves() * unit_.lanes) return;
    const std::int64_t tiles =
        problem_.batch * divide_up(problem_.rows, tiling.rows) * divide_up(problem_.columns, tiling.columns);
    const std::int64_t seen =
        problem_.is_causal ? std::max(problem_.depth / 2, problem_.depth - (problem_.rows / 2)) : problem_.depth;
    // Only with many keys to a query are the parts that a split stores small beside what it reads.
    const auto choices = std::span(kKeySplits).first(problem_.depth >= 4 * problem_.rows ? kKeySplits.size() : 1);
    each_split(tiles, divide_up(problem_.depth, tiling.depth), choices, [&](int splits, std::int64_t slices) {
      const double fragment = 4.0 * unit_.lanes / (kUnitSide * unit_.depth);
      add(tiling, splits, tiles,
          {.shared_bytes = attention_shared_bytes(unit_, tiling, problem_.key_width),
           .registers = is_least && tiling.columns < 64 ? std::min<std::int64_t>(registers, kMostRegisters) : registers,
           .slices = std::min(
               slices,
               divide_up(seen + (problem_.is_causal ? std::max(tiling.rows, tiling.depth) / 2 : 0), tiling.depth)),
           .multiplications = real(tiling.rows) * tiling.depth * real(widths),
           // Scaling down the sums so far costs about a quarter as much for each as a score does.
           .scores = tiling.rows * (tiling.depth + (tiling.columns / 4.0)),
           .shared_reads = fragment * (real(widths * tiling.depth * tiling.waves() * unit_.right_registers) +
                                       real(key_width * tiling.rows * unit_.left_registers)),
           .loads = real(stage),
           .turned = real(unit_.element_bytes) * tiling.depth * tiling.columns,
           .trips = 2});
    });
  }

  const Hardware& hardware_;
  Unit unit_;
  const Problem& problem_;
  CostModel costs_{hardware_, unit_, problem_};
  std::vector<Estimate> estimates_;
};

}  // namespace

std::vector<Estimate> rank_methods(const Architecture& architecture, const Problem& problem) {
  return Enumerator(architecture, problem).run();
}

std::int64_t product_shared_bytes(const Unit& unit, const Tiling& tiling, std::int64_t slices) {
  const std::int64_t stage = product_stage_bytes(unit, tiling);
  const std::int64_t sums = std::int64_t{tiling.rows} * tiling.columns * tiling.waves_deep * unit.sum_bytes;
  return std::max(std::min<std::int64_t>(tiling.stages, slices) * stage, sums);
}

std::int64_t padded_key_width(const Unit& unit, std::int64_t key_width) {
  return round_up(std::max<std::int64_t>(key_width, 1), unit.depth);
}

std::int64_t attention_shared_bytes(const Unit& unit, const Tiling& tiling, std::int64_t key_width) {
  const std::int64_t elements = (padded_key_width(unit, key_width) * (tiling.rows + tiling.depth)) +
                                (std::int64_t{tiling.depth} * (tiling.columns + (unit.is_plain ? tiling.rows : 0)));
  return std::max(elements * unit.element_bytes, std::int64_t{tiling.rows} * tiling.columns * unit.sum_bytes);
}

}  // namespace regraft::rocm
