// The table of the opcodes that are modelled. Each file of this folder adds a family of them.
#pragma once

#include <map>
#include <string>

#include "tests/backends/rocm/amd/instruction.hpp"

namespace regraft::amd {

/// What the modifiers that choose among an operand's bits mean.
enum class Selection {
  halves,  ///< `op_sel` chooses the high half of each source, and then of the result.
  mixed,   ///< `op_sel_hi` says which sources are f16, and `op_sel` which half each is.
  byte,    ///< `byte_sel` chooses a byte of the source.
  signs,   ///< `neg_lo` says which sources have signed bytes.
};

struct Opcode {
  Handler handler = nullptr;
  u32 variant = 0;
  std::size_t results = 1;     ///< The operands before the sources. A second one takes the carry, else SCC does.
  bool is_comparison = false;  ///< It has two sources, and may leave its result unnamed.
  bool reads_result = false;   ///< As one more source.
  Operand implicit;            ///< A last source that the syntax may leave out.
  bool keeps_rest = false;     ///< Whether a 16-bit result leaves the other half even on CDNA.
  bool can_clamp = false;
  Selection selection = Selection::halves;
  bool is_scalar = false;
};

class OpcodeTable {
 public:
  /// The names, with spaces between, are those that different generations and units give the same operation.
  void add(std::string_view names, Opcode opcode);
  /// Throws if there is none.
  [[nodiscard]] const Opcode& find(std::string_view mnemonic) const;

 private:
  std::map<std::string, Opcode, std::less<>> opcodes_;
};

const OpcodeTable& opcodes();

void add_accesses(OpcodeTable& table);
void add_bits(OpcodeTable& table);
void add_comparisons(OpcodeTable& table);
void add_control(OpcodeTable& table);
void add_conversions(OpcodeTable& table);
void add_division(OpcodeTable& table);
void add_exchanges(OpcodeTable& table);
void add_floats(OpcodeTable& table);
void add_integers(OpcodeTable& table);
void add_matrices(OpcodeTable& table);
void add_scalars(OpcodeTable& table);

}  // namespace regraft::amd
