// The architectures that the emulator models, and how they differ.
#pragma once

#include <array>
#include <string_view>

#include "tests/backends/rocm/amd/numbers.hpp"

namespace regraft::amd {

enum class Family { cdna, rdna3, rdna4 };

struct Target {
  std::string_view name;
  std::string_view features;  ///< What the driver appends to the name.
  u32 machine = 0;            ///< EF_AMDGPU_MACH in an ELF header's flags.
  Family family = Family::cdna;
  int lanes = 64;
  /// Whether matrix instructions take subnormal f16 and bf16 operands for zero.
  bool flushes_matrix_operands = false;
  /// What the instructions mean by `fp8` and by `bf8`.
  std::array<Format, 2> fp8{kE4m3, kE5m2};
};

inline constexpr auto kTargets = std::to_array<Target>({
    {"gfx90a", ":sramecc+:xnack-", 0x3F, Family::cdna, 64, true},
    {"gfx942", ":sramecc+:xnack-", 0x4C, Family::cdna, 64, false, {kE4m3Fnuz, kE5m2Fnuz}},
    {"gfx1100", "", 0x41, Family::rdna3, 32},
    {"gfx1201", "", 0x4E, Family::rdna4, 32},
});

}  // namespace regraft::amd
