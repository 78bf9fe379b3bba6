// Estimates of how many cycles a method takes.
#pragma once

#include "backends/rocm/tiles/methods.hpp"

namespace regraft::rocm {

/// A compute unit issues from so many waves at once.
inline constexpr int kPipes = 4;
/// What a lane needs besides its sums, fragments and loads in flight.
inline constexpr int kIndexRegisters = 56;

inline double real(std::int64_t number) { return static_cast<double>(number); }

/// One block of a kernel on tiles.
struct Block {
  std::int64_t shared_bytes = 0;
  std::int64_t registers = 0;
  std::int64_t slices = 0;

  // For one slice.
  double multiplications = 0;
  double scores = 0;
  double shared_reads = 0;  ///< These three are bytes.
  double loads = 0;
  double turned = 0;  ///< Of those loads.
  double trips = 0;   ///< To memory, that nothing in the block hides.
};

class CostModel {
 public:
  /// They must outlive it.
  CostModel(const Hardware& hardware, const Unit& unit, const Problem& problem)
      : hardware_(hardware), unit_(unit), problem_(problem) {}

  /// For `count` tiles, each shared by `splits` blocks.
  [[nodiscard]] double tiles(const Tiling& tiling, int splits, std::int64_t count, const Block& block) const;
  [[nodiscard]] double rows() const;
  [[nodiscard]] double blas() const;

 private:
  [[nodiscard]] double results() const;
  [[nodiscard]] double operand_bytes() const;
  /// A launch that only moves so much.
  [[nodiscard]] double pass(double bytes) const;
  [[nodiscard]] double staging_cycles(const Tiling& tiling, const Block& block) const;
  [[nodiscard]] double round_cycles(const Tiling& tiling, int splits, const Block& block, double blocks,
                                    double occupied) const;

  const Hardware& hardware_;
  const Unit& unit_;
  const Problem& problem_;
};

}  // namespace regraft::rocm
