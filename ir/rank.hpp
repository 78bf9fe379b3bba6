// The limit on a tensor's rank.
#pragma once

#include <cstddef>

#include <regraft/support/error.hpp>

namespace regraft::ir {

/// NumPy has the same limit.
inline constexpr std::size_t kMostAxes = 64;

inline void require_rank(std::size_t rank) {
  if (rank > kMostAxes) throw Error("a tensor may have at most {} axes, not {}", kMostAxes, rank);
}

}  // namespace regraft::ir
