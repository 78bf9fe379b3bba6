#include "tests/backends/rocm/amd/opcodes/table.hpp"

#include "tests/backends/rocm/amd/syntax.hpp"
#include <regraft/support/error.hpp>

namespace regraft::amd {

void OpcodeTable::add(std::string_view names, Opcode opcode) {
  for (const std::string_view name : split(names, " ")) {
    opcode.is_scalar = name.starts_with("s_") || name.starts_with("v_s_");
    if (!opcodes_.emplace(name, opcode).second) throw Error("the opcode {} is defined twice", name);
  }
}

const Opcode& OpcodeTable::find(std::string_view mnemonic) const {
  const auto found = opcodes_.find(mnemonic);
  if (found == opcodes_.end()) throw Error("the opcode {} is not modelled", mnemonic);
  return found->second;
}

const OpcodeTable& opcodes() {
  static const OpcodeTable kTable = [] {
    OpcodeTable table;
    for (const auto add : {add_accesses, add_bits, add_comparisons, add_control, add_conversions, add_division,
                           add_exchanges, add_floats, add_integers, add_matrices, add_scalars})
      add(table);
    return table;
  }();
  return kTable;
}

}  // namespace regraft::amd
