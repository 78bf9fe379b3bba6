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
#include "backends/rocm/tiles/costs.hpp"

#include <algorithm>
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

}  // namespace

double CostModel::results() const { return real(problem_.batch) * real(problem_.rows) * real(problem_.columns); }

double CostModel::pass(double bytes) const { return kLaunch + kTrip + (bytes / hardware_.memory_rate); }

double CostModel::operand_bytes() const {
  return real(problem_.batch) * real(problem_.depth) * unit_.element_bytes *
         ((real(problem_.rows) / real(problem_.images)) + real(problem_.columns));
}

/// Loads that pass through registers take instructions from the pipes that multiply. These are counts from AMD's
/// code: three for a chunk and five more to turn it, one to read it back, and about 200 for a wave to start and end.
double CostModel::staging_cycles(const Tiling& tiling, const Block& block) const {
  const double chunks = ((2 * block.loads) + (5 * block.turned) + block.shared_reads) / kChunkBytes / unit_.lanes;
  const double instructions = chunks + (tiling.waves() * (8 + (200 / real(block.slices))));
  return instructions * (unit_.lanes == 64 ? 4 : 1) / kPipes;
}

/// For so many blocks that share a unit, while that share of the device is `occupied`.
double CostModel::round_cycles(const Tiling& tiling, int splits, const Block& block, double blocks,
                               double occupied) const {
  const double waves = tiling.waves();
  const double loading = block.loads * ((1 / kLoadRate) + (occupied / kCacheRate));
  const double staging = unit_.copies_directly ? 0 : staging_cycles(tiling, block);
  const double busy = (block.multiplications / (kOwnShare * unit_.rate)) + (kSoftmax * block.scores) + staging;
  const double throughput = blocks * std::hypot(busy, block.shared_reads / kSharedRate, loading);
  const double issue = kBarrier + (block.loads / (problem_.windows ? kWindowRate : kCopyRate) / waves);
  const double slice = std::max({std::hypot(throughput, issue), busy * kPipes / waves, block.trips * kTrip});
  const double sums = real(tiling.rows) * tiling.columns * unit_.sum_bytes;
  const double storing = blocks * sums * ((tiling.waves_deep / kExchangeRate) + ((splits > 1 ? 1 : 0.5) / kStoreRate));
  const double epilogue = problem_.reader == FirstReader::epilogue && splits == 1 ? sums / kEpilogueRate / waves : 0;
  return kTrip + (kExposed * blocks * loading) + (real(block.slices) * slice) + storing + epilogue;
}

double CostModel::tiles(const Tiling& tiling, int splits, std::int64_t count, const Block& block) const {
  const std::int64_t registers = (block.registers + kIndexRegisters) * tiling.waves() * unit_.lanes;
  const std::int64_t room = std::min(hardware_.shared_bytes / block.shared_bytes, hardware_.registers / registers);
  const std::int64_t queued = divide_up(count * splits, hardware_.units);
  const std::int64_t together = std::clamp<std::int64_t>(room, 1, queued);
  const double occupied = real(count * splits) / real(queued * hardware_.units);
  const auto round = [&](std::int64_t blocks) { return round_cycles(tiling, splits, block, real(blocks), occupied); };
  double cycles = kLaunch + (real(queued / together) * round(together));
  if (queued % together != 0) cycles += round(queued % together);
  const double streaming = pass(problem_.windows ? 0 : operand_bytes());
  // Among methods that are all bound by memory, the one with the least else to do is first.
  cycles = std::max(cycles, streaming) + (std::min(cycles, streaming) / 8);
  if (splits > 1)
    cycles += pass(results() * splits * unit_.sum_bytes) - (problem_.reader == FirstReader::rows ? kLaunch + kTrip : 0);
  // Making scores again fills a device with wasted work, so it is kept for when registers run out.
  if (problem_.is_attention) cycles *= real(divide_up(problem_.columns, tiling.columns));
  return cycles;
}

/// Each element of the result reads its own row and column.
double CostModel::rows() const { return pass(results() * real(problem_.depth) * unit_.element_bytes); }

double CostModel::blas() const {
  constexpr std::int64_t kTile = 64;
  const double multiplications = real(problem_.batch) * real(round_up(problem_.rows, kTile)) *
                                 real(round_up(problem_.columns, kTile)) * real(problem_.depth);
  const double result_bytes = results() * unit_.element_bytes;
  double cycles = kBlasStart + std::max({multiplications / (kBlasShare * unit_.rate * hardware_.units),
                                         (operand_bytes() + result_bytes) / hardware_.memory_rate,
                                         kBlasStep * std::min(real(problem_.depth), 4096.0)});
  if (problem_.windows) cycles += pass(operand_bytes());
  if (problem_.reader == FirstReader::epilogue) cycles += pass(2 * result_bytes);
  return cycles;
}

}  // namespace regraft::rocm
