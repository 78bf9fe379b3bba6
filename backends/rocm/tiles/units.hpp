// What the generator must know of the units in device/matrices.hip.
#pragma once

#include <string>

#include <regraft/backends/rocm/architecture.hpp>

namespace regraft::rocm {

/// The bytes in which tiles are moved.
inline constexpr int kChunkBytes = 16;
/// The rows and the columns that a unit multiplies at once.
inline constexpr int kUnitSide = 16;

struct Unit {
  std::string name;       ///< Its type in a kernel: `Mfma<f16>`.
  std::string wide_name;  ///< Of a form with twice the side, if there is one.
  int element_bytes = 0;
  int sum_bytes = 0;
  int lanes = 0;
  int depth = 0;            ///< Of one multiplication.
  int left_registers = 0;   ///< Of one fragment, in each lane.
  int right_registers = 0;  ///< Likewise.
  double rate = 0;          ///< Multiply-adds in one cycle of a compute unit, at the vendor's peak.
  bool is_plain = false;    ///< It has no matrix instruction, and passes attention's weights through shared memory.
  bool copies_directly = false;  ///< Whether tiles reach shared memory without passing through registers.

  [[nodiscard]] int per_chunk() const { return kChunkBytes / element_bytes; }
  /// Of 16 by 16 sums, in each lane.
  [[nodiscard]] int sum_registers() const { return kUnitSide * kUnitSide * sum_bytes / 4 / lanes; }
};

/// In which products of this type are added up.
ir::ElementType sum_type(ir::ElementType operands);

/// The matrix instructions for operands of this type, or else ordinary arithmetic.
Unit unit_for(const Architecture& architecture, ir::ElementType type);

}  // namespace regraft::rocm
