// Runs a kernel, as a GPU's dispatcher would: fills in its arguments and registers, and starts its waves.
#pragma once

#include <optional>
#include <vector>

#include "tests/backends/rocm/amd/counts.hpp"
#include "tests/backends/rocm/amd/decoder.hpp"
#include "tests/backends/rocm/amd/memory.hpp"

namespace regraft::amd {

/// A number, or a pointer that is `value` bytes into all that may be reached through it.
struct Argument {
  u64 value = 0;
  std::optional<Region> tensor;
};

struct Grid {
  u32 blocks = 1;
  u32 threads = 1;
  u32 dynamic_lds_bytes = 0;
};

/// Blocks run in turn, and so do their waves, each up to the next barrier. Throws at the first fault, with its place.
Counts dispatch(Decoder& decoder, const Kernel& kernel, const Grid& grid, std::span<const Argument> arguments);

}  // namespace regraft::amd
