// A block's time for one slice of the depth has three bounds, and is close to the greatest:
//
// - throughput: what its multiplications, its reads of shared memory and its loads take of a compute unit, times the
//   blocks that share that unit;
// - issue: what one wave takes for its own instructions and the barrier;
// - latency: a trip to memory, divided by the slices in flight.
//
// So large tiles win when there are enough to fill the device, since they load less for each multiplication, and
// otherwise small ones or a split depth do. Tiles of 128 by 128 make 1,024 blocks of a 4096 x 4096 result, but only 4
// of a 49 x 512 one.
//
// The constants are a least-squares fit to timings on an H200. No AMD GPU has been timed.
#include "backends/rocm/tiles/methods.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "backends/rocm/loops/indices.hpp"

namespace regraft::rocm {
namespace {

// In cycles.
constexpr double kLaunch = 1400;
constexpr double kTrip = 720;
constexpr double kBarrier = 210;
constexpr double kBlasStart = 4200;
constexpr double kBlasStep = 2.2;   ///< For each depth, up to where a BLAS splits it.
constexpr double kSoftmax = 0.066;  ///< For each score.
// In bytes a cycle, for a compute unit.
constexpr double kLoadRate = 160;
constexpr double kCacheRate = 105;  ///< Its share while all units are loading.
constexpr double kSharedRate = 160;
constexpr double kExchangeRate = 41;  ///< Of sums, through shared memory.
constexpr double kStoreRate = 21;
// In bytes a cycle, for one wave.
constexpr double kCopyRate = 80;
constexpr double kWindowRate = 27;
constexpr double kEpilogueRate = 6.4;
/// The shares of the vendor's peak that our instructions and a BLAS reach.
constexpr double kOwnShare = 0.67;
constexpr double kBlasShare = 0.8;
/// The part of the first slice's loads that nothing overlaps.
constexpr double kExposed = 0.3;

/// What a lane may hold of sums, fragments and loads in flight. Indices take the rest of its 256 registers.
constexpr int kMostRegisters = 200;
/// A chunk on its way through registers takes two or three more for its addresses.
constexpr int kRegistersOfLoad = 6;
/// The chunks that one thread loads at a time, which bounds the size of the code.
constexpr std::int64_t kMostLoads = 16;
/// Larger slices leave no room on a unit for the first blocks of the next kernel.
constexpr std::int64_t kLargestStage = 48 << 10;
/// A compute unit issues from so many waves at once.
constexpr int kPipes = 4;
constexpr std::array kSplits{1, 2, 3, 4, 6, 8, 12, 16};

double real(std::int64_t number) { return static_cast<double>(number); }

/// One block of a kernel on tiles.
struct Block {
  std::int64_t shared_bytes = 0;
  std::int64_t registers = 0;
  std::int64_t slices = 0;
  double arithmetic = 0;  ///< In cycles. These are for one slice.
  double shared_reads = 0;
  double loads = 0;
  double turned = 0;  ///< Of those loads.
  double trips = 0;
};

class Estimator {
 public:
  Estimator(const Architecture& architecture, const Problem& problem)
      : hardware_(architecture.hardware), unit_(unit_for(architecture, problem.type)), problem_(problem) {}

  std::vector<Estimate> run() {
    problem_.is_attention ? add_attention_tiles() : add_product_tiles();
    if (problem_.suits_rows) add_rows();
    if (problem_.suits_blas) add_blas();
    std::ranges::stable_sort(estimates_, {}, &Estimate::cycles);
    return std::move(estimates_);
  }

 private:
  [[nodiscard]] double results() const { return real(problem_.batch) * real(problem_.rows) * real(problem_.columns); }
  [[nodiscard]] double pass(double bytes) const { return kLaunch + kTrip + (bytes / hardware_.memory_rate); }
  [[nodiscard]] double operand_bytes() const {
    return real(problem_.batch) * real(problem_.depth) * unit_.element_bytes *
           ((real(problem_.rows) / real(problem_.images)) + real(problem_.columns));
  }

  [[nodiscard]] std::int64_t staging_registers(const Tiling& tiling, std::int64_t bytes) const {
    return unit_.copies_directly
               ? 0
               : divide_up(bytes / kChunkBytes, std::int64_t{tiling.waves()} * unit_.lanes) * kRegistersOfLoad;
  }

  /// Loads that pass through registers take instructions from the pipes that multiply. These are counts from AMD's
  /// code: three for a chunk and five more to turn it, one to read it back, and about 200 for a wave to start and end.
  [[nodiscard]] double staging_cycles(const Tiling& tiling, const Block& block) const {
    const double chunks = ((2 * block.loads) + (5 * block.turned) + block.shared_reads) / kChunkBytes / unit_.lanes;
    const double instructions = chunks + (tiling.waves() * (8 + (200 / real(block.slices))));
    return instructions * (unit_.lanes == 64 ? 4 : 1) / kPipes;
  }

  /// For so many blocks that share a unit, while that share of the device is `occupied`.
  [[nodiscard]] double round_cycles(const Tiling& tiling, int splits, const Block& block, double blocks,
                                    double occupied) const {
    const double waves = tiling.waves();
    const double loading = block.loads * ((1 / kLoadRate) + (occupied / kCacheRate));
    const double staging = unit_.copies_directly ? 0 : staging_cycles(tiling, block);
    const double busy = block.arithmetic + staging;
    const double throughput = blocks * std::hypot(busy, block.shared_reads / kSharedRate, loading);
    const double issue = kBarrier + (block.loads / (problem_.windows ? kWindowRate : kCopyRate) / waves);
    const double slice = std::max({std::hypot(throughput, issue), busy * kPipes / waves, block.trips * kTrip});
    const double sums = real(tiling.rows) * tiling.columns * unit_.sum_bytes;
    const double storing =
        blocks * sums * ((tiling.waves_deep / kExchangeRate) + ((splits > 1 ? 1 : 0.5) / kStoreRate));
    const double epilogue = problem_.reader == Reader::epilogue && splits == 1 ? sums / kEpilogueRate / waves : 0;
    return kTrip + (kExposed * blocks * loading) + (real(block.slices) * slice) + storing + epilogue;
  }

  void add(const Tiling& tiling, int splits, std::int64_t tiles, const Block& block) {
    if (block.shared_bytes > hardware_.shared_bytes || block.registers > kMostRegisters) return;
    const std::int64_t registers = (block.registers + 256 - kMostRegisters) * tiling.waves() * unit_.lanes;
    const std::int64_t room = std::min(hardware_.shared_bytes / block.shared_bytes, hardware_.registers / registers);
    const std::int64_t queued = divide_up(tiles * splits, hardware_.units);
    const std::int64_t together = std::clamp<std::int64_t>(room, 1, queued);
    const double occupied = real(tiles * splits) / real(queued * hardware_.units);
    const auto round = [&](std::int64_t blocks) { return round_cycles(tiling, splits, block, real(blocks), occupied); };
    double cycles = kLaunch + (real(queued / together) * round(together));
    if (queued % together != 0) cycles += round(queued % together);
    const double streaming = pass(problem_.windows ? 0 : operand_bytes());
    cycles = std::max(cycles, streaming) + (std::min(cycles, streaming) / 8);
    if (splits > 1)
      cycles += pass(results() * splits * unit_.sum_bytes) - (problem_.reader == Reader::rows ? kLaunch + kTrip : 0);
    // Making scores again fills a device with wasted work, so it is kept for when registers run out.
    if (problem_.is_attention) cycles *= real(divide_up(problem_.columns, tiling.columns));
    estimates_.push_back({{Method::Kind::tiles, tiling, splits}, cycles, block.registers});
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
    const std::int64_t stage = std::int64_t{tiling.rows + tiling.columns} * tiling.depth * unit_.element_bytes;
    if (stage > std::min(kLargestStage, kMostLoads * kChunkBytes * tiling.waves() * unit_.lanes)) return;
    const std::int64_t tiles = problem_.batch / problem_.images * divide_up(problem_.rows, tiling.rows) *
                               divide_up(problem_.columns * problem_.images, tiling.columns);
    each_split(tiles, divide_up(problem_.depth, tiling.depth), kSplits, [&](int splits, std::int64_t slices) {
      // Past the stages that cover a trip to memory, more would only take the room of another block.
      const std::int64_t covering = std::clamp<std::int64_t>((96 << 10) / stage, 3, 6);
      tiling.stages = static_cast<int>(unit_.copies_directly ? std::min(covering, slices + 1) : 2);
      add(tiling, splits, tiles,
          {.shared_bytes = product_shared_bytes(unit_, tiling, slices),
           .registers = (down * along * unit_.sum_registers()) + (2 * fragments) + staging_registers(tiling, stage),
           .slices = slices,
           .arithmetic = real(tiling.rows) * tiling.columns * tiling.depth / (kOwnShare * unit_.rate),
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
    constexpr std::int64_t kFewQueries = 16;
    static constexpr std::array kKeySplits{1, 2, 4, 8, 16, 32, 64};
    const std::int64_t key_width = padded_key_width(unit_, problem_.key_width);
    const std::int64_t widths = key_width + tiling.columns;
    const std::int64_t down = tiling.rows / tiling.waves_down / kUnitSide;
    const std::int64_t stage = widths * tiling.depth * unit_.element_bytes;
    if (stage > 2 * kMostLoads * kChunkBytes * tiling.waves() * unit_.lanes) return;
    const std::int64_t tiles =
        problem_.batch * divide_up(problem_.rows, tiling.rows) * divide_up(problem_.columns, tiling.columns);
    const std::int64_t seen =
        problem_.is_causal ? std::max(problem_.depth / 2, problem_.depth - (problem_.rows / 2)) : problem_.depth;
    const auto choices = std::span(kKeySplits).first(problem_.rows <= kFewQueries ? kKeySplits.size() : 1);
    each_split(tiles, divide_up(problem_.depth, tiling.depth), choices, [&](int splits, std::int64_t slices) {
      const double fragment = 4.0 * unit_.lanes / (kUnitSide * unit_.depth);
      add(tiling, splits, tiles,
          {.shared_bytes = attention_shared_bytes(unit_, tiling, problem_.key_width),
           .registers = (down * (tiling.columns + tiling.depth) / kUnitSide * unit_.sum_registers()) +
                        (2 * std::int64_t{unit_.right_registers}) + staging_registers(tiling, stage),
           .slices = std::min(
               slices,
               divide_up(seen + (problem_.is_causal ? std::max(tiling.rows, tiling.depth) / 2 : 0), tiling.depth)),
           // Scaling down the sums so far costs about a quarter as much for each as a score does.
           .arithmetic = (real(tiling.rows) * tiling.depth * real(widths) / (kOwnShare * unit_.rate)) +
                         (kSoftmax * tiling.rows * (tiling.depth + (tiling.columns / 4.0))),
           .shared_reads = fragment * (real(widths * tiling.depth * tiling.waves() * unit_.right_registers) +
                                       real(key_width * tiling.rows * unit_.left_registers)),
           .loads = real(stage),
           .turned = real(unit_.element_bytes) * tiling.depth * tiling.columns,
           .trips = 2});
    });
  }

  /// Each element of the result reads its own row and column.
  void add_rows() {
    const double bytes = results() * real(problem_.depth) * unit_.element_bytes;
    estimates_.push_back({{Method::Kind::rows}, pass(bytes)});
  }

  void add_blas() {
    constexpr std::int64_t kTile = 64;
    const double multiplications = real(problem_.batch) * real(round_up(problem_.rows, kTile)) *
                                   real(round_up(problem_.columns, kTile)) * real(problem_.depth);
    const double result_bytes = results() * unit_.element_bytes;
    double cycles = kBlasStart + std::max({multiplications / (kBlasShare * unit_.rate * hardware_.units),
                                           (operand_bytes() + result_bytes) / hardware_.memory_rate,
                                           kBlasStep * std::min(real(problem_.depth), 4096.0)});
    if (problem_.windows) cycles += pass(operand_bytes());
    if (problem_.reader == Reader::epilogue) cycles += pass(2 * result_bytes);
    estimates_.push_back({{Method::Kind::blas}, cycles});
  }

  const Hardware& hardware_;
  Unit unit_;
  const Problem& problem_;
  std::vector<Estimate> estimates_;
};

}  // namespace

std::vector<Estimate> rank_methods(const Architecture& architecture, const Problem& problem) {
  return Estimator(architecture, problem).run();
}

std::int64_t product_shared_bytes(const Unit& unit, const Tiling& tiling, std::int64_t slices) {
  const std::int64_t stage = std::int64_t{tiling.rows + tiling.columns} * tiling.depth * unit.element_bytes;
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
