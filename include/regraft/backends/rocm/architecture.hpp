// The processors that kernels are compiled for, and what each can do natively.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/element_type.hpp>

namespace regraft::rocm {

enum class Platform : std::uint8_t { hip, cuda, host };

std::string_view name(Platform platform);

/// A family of matrix instructions.
enum class MatrixCores : std::uint8_t { none, cdna, rdna3, rdna4, nvidia };

/// The vendor's figures for the best-known GPU of an architecture. Only `shared_bytes` is a limit. The rest go into
/// estimates of time, so a GPU that differs gets kernels that are right but perhaps not the fastest.
struct Hardware {
  MatrixCores matrix_cores = MatrixCores::none;
  int units = 32;                 ///< Compute units, RDNA's pairs of them, or multiprocessors.
  int shared_bytes = 48 << 10;    ///< Of one block.
  int registers = 64 << 10;       ///< Of one unit.
  int matrix_rate = 128;          ///< Multiply-adds of 16-bit floats, in one cycle of one unit.
  int memory_rate = 256;          ///< Bytes in one cycle.
  bool overlaps_kernels = false;  ///< Whether a kernel can start before the one that it follows has ended.
};

struct Architecture {
  std::string name;
  Platform platform = Platform::host;
  /// The 8-bit floats that it converts and multiplies in hardware. None has elementwise arithmetic on them.
  std::vector<ir::ElementType> native_fp8;
  Hardware hardware;
  std::string_view target = "gpu";  ///< What rules know of it.

  /// `gfx942`, `sm_90` or `host`. Throws for a name of any other form. AMD's features, as in `gfx942:sramecc+:xnack-`,
  /// are dropped, since code that is compiled without them runs with either setting.
  static Architecture named(std::string_view name);
};

}  // namespace regraft::rocm
