#include "backends/rocm/tiles/units.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace regraft::rocm {
namespace {

using ir::ElementType;

bool has_instruction(const Architecture& architecture, ElementType type) {
  const MatrixCores cores = architecture.hardware.matrix_cores;
  if (cores == MatrixCores::none) return false;
  // NVIDIA's instruction for f32 drops bits of the operands. CDNA's does not.
  if (type == ElementType::f32) return cores == MatrixCores::cdna;
  return type == ElementType::f16 || type == ElementType::bf16 || type == ElementType::i8 ||
         std::ranges::count(architecture.native_fp8, type) > 0;
}

}  // namespace

ElementType sum_type(ElementType operands) {
  if (info(operands).bits >= 32) return operands;
  return is_float(operands) ? ElementType::f32 : ElementType::i32;
}

Unit unit_for(const Architecture& architecture, ElementType type) {
  const Hardware& hardware = architecture.hardware;
  Unit unit{.element_bytes = info(type).bits / 8,
            .sum_bytes = info(sum_type(type)).bits / 8,
            .lanes = 32,
            .left_registers = 4,
            .right_registers = 4,
            .rate = info(type).bits == 32 ? hardware.matrix_rate / 8.0 : hardware.matrix_rate,
            .copies_directly = hardware.matrix_cores == MatrixCores::nvidia};
  std::string_view family;
  switch (has_instruction(architecture, type) ? hardware.matrix_cores : MatrixCores::none) {
    case MatrixCores::cdna:
      family = "Mfma";
      if (unit.element_bytes == 2) unit.wide_name = fmt::format("WideMfma<{}>", name(type));
      unit.lanes = 64;
      unit.depth = 4 * unit.per_chunk();
      break;
    case MatrixCores::rdna3:
      family = "Wmma";
      unit.depth = 16;
      unit.left_registers = unit.right_registers = 4 * unit.element_bytes;
      break;
    case MatrixCores::rdna4:
    case MatrixCores::nvidia:
      family = unit.copies_directly ? "Mma" : "Wmma";
      unit.depth = 2 * unit.per_chunk();
      break;
    case MatrixCores::none:
      family = "Plain";
      unit.depth = unit.per_chunk();
      unit.left_registers = 8;
      unit.right_registers = 16;
      unit.rate = 512.0 / unit.sum_bytes;
      unit.is_plain = true;
      break;
  }
  unit.name = fmt::format("{}<{}>", family, name(type));
  return unit;
}

}  // namespace regraft::rocm
