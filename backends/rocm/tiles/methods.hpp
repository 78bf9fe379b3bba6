// The ways to compute a product or an attention, and estimates of how long each takes.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "backends/rocm/tiles/units.hpp"

namespace regraft::rocm {

/// The kernel that is the first to read a product, in the order of its elements.
enum class FirstReader : std::uint8_t {
  none,
  epilogue,  ///< Elementwise operators, which are a launch of their own unless the product's kernel takes them.
  rows,      ///< A launch in any case, which can add up the parts of a split on the way.
};

/// All that decides which method is fastest, so equal layers share one choice.
struct Problem {
  ir::ElementType type = ir::ElementType::unknown;  ///< Of the operands.
  std::int64_t batch = 1;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::int64_t depth = 1;  ///< For attention, the number of keys.

  /// The sizes above are then only typical, and a block must have room for any number of slices.
  bool depth_varies = false;

  // Of a product.
  std::int64_t images = 1;  ///< As in `Product`.
  bool windows = false;     ///< Likewise.
  FirstReader reader = FirstReader::none;
  bool suits_blas = false;
  bool suits_rows = false;      ///< It is thin, and its larger operand is adjacent along the depth.
  bool left_is_across = false;  ///< The operand is adjacent along its side.
  bool right_is_across = false;

  // Of attention.
  bool is_attention = false;
  bool is_causal = false;
  std::int64_t key_width = 0;  ///< 0 if the scores do not come from a product.

  friend auto operator<=>(const Problem&, const Problem&) = default;
};

/// What one block takes. For attention, the depth counts keys.
struct Tiling {
  int rows = 0;
  int columns = 0;
  int depth = 0;
  int waves_down = 1;
  int waves_along = 1;
  int waves_deep = 1;
  int stages = 1;

  [[nodiscard]] int waves() const { return waves_down * waves_along * waves_deep; }
  [[nodiscard]] Tiling turned() const { return {columns, rows, depth, waves_along, waves_down, waves_deep, stages}; }
  friend auto operator<=>(const Tiling&, const Tiling&) = default;
};

struct Method {
  enum class Kind : std::uint8_t {
    tiles,
    rows,  ///< For a thin product: a team of threads for each element of the result.
    blas,
  };

  Kind kind = Kind::tiles;
  Tiling tiling;
  int splits = 1;  ///< The blocks that share the depth of a tile.

  friend auto operator<=>(const Method&, const Method&) = default;
};

struct Estimate {
  Method method;
  double cycles = 0;
  std::int64_t registers = 0;  ///< Of a lane, short of those for indices.
};

/// Every method that fits the architecture, the fastest first. There is always one that needs no BLAS.
std::vector<Estimate> rank_methods(const Architecture& architecture, const Problem& problem);

/// The shared memory of a block that takes so many slices of a product.
std::int64_t product_shared_bytes(const Unit& unit, const Tiling& tiling, std::int64_t slices);
std::int64_t attention_shared_bytes(const Unit& unit, const Tiling& tiling, std::int64_t key_width);
/// As a tile of attention holds it.
std::int64_t padded_key_width(const Unit& unit, std::int64_t key_width);

}  // namespace regraft::rocm
