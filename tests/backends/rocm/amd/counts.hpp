// The work that a launch did.
#pragma once

#include <cstdint>

namespace regraft::amd {

struct Counts {
  std::uint64_t instructions = 0;  ///< For each wave, without waits, hints and no-ops. A dual one counts once.
  std::uint64_t matrix_macs = 0;
  std::uint64_t global_read_bytes = 0;  ///< As the lanes ask for them, before any cache.
  std::uint64_t global_written_bytes = 0;
  std::uint64_t lds_bytes = 0;
  std::uint64_t lds_bank_conflicts = 0;  ///< The cycles that they add.
};

}  // namespace regraft::amd
