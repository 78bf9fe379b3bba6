// A decoded instruction.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/backends/rocm/amd/target.hpp"

namespace regraft::amd {

/// Some bits of a register.
struct Field {
  u32 offset = 0;
  u32 width = 32;

  [[nodiscard]] u32 mask() const { return low_bits(width) << offset; }
};

inline constexpr Field kLowHalf{0, 16};
inline constexpr Field kHighHalf{16, 16};

/// Places among the scalar registers.
inline constexpr u32 kVcc = 106;
inline constexpr u32 kTrapTemporaries = 108;
inline constexpr u32 kExec = 126;
/// The accumulation registers follow the vector ones.
inline constexpr u32 kAccumulators = 256;

struct Operand {
  /// `none` reads as zero, and discards what is written. An `integer` is inline, and a `literal` has 32 bits.
  enum class Kind { none, vector, scalar, scc, integer, literal, real };

  Kind kind = Kind::none;
  u32 index = 0;
  i64 integer = 0;
  double real = 0;
  Field field;
  bool sign_extends = false;
  bool is_absolute = false;
  bool is_negated = false;
  bool keeps_rest = false;  ///< Whether a narrow result leaves the register's other bits, or clears them.

  /// The one that is `count` registers on. A constant stays as it is.
  [[nodiscard]] Operand after(u32 count) const {
    Operand moved = *this;
    moved.index += count;
    return moved;
  }
};

class Wave;
struct Instruction;
using Handler = void (*)(Wave&, const Instruction&);

struct Instruction {
  std::string text;
  u32 size = 0;
  Handler handler = nullptr;  ///< None for waits, hints and no-ops.
  u32 variant = 0;            ///< Tells apart the opcodes that share a handler.
  int lanes = 1;              ///< 1 if it computes a scalar.
  Operand result;
  Operand carry{Operand::Kind::scc};
  std::vector<Operand> sources;
  std::array<i64, 2> offsets{};
  bool clamps = false;
  /// A dual or packed instruction is two plain ones, which both read before either writes. This is the second.
  std::unique_ptr<Instruction> partner;
};

/// From LLVM's assembly syntax. Throws if the opcode, an operand or a modifier is not modelled.
Instruction parse_instruction(std::string_view text, const Target& target);

}  // namespace regraft::amd
