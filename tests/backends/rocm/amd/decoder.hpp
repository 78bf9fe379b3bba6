// Decodes a code object with the disassembler of ROCm's comgr, each instruction when it is first reached.
#pragma once

#include <memory>
#include <vector>

#include "tests/backends/rocm/amd/code_object.hpp"
#include "tests/backends/rocm/amd/instruction.hpp"

namespace regraft::amd {

class Decoder {
 public:
  explicit Decoder(CodeObject code);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  [[nodiscard]] const CodeObject& code() const { return code_; }

  /// Throws, with the instruction's text, if it is not modelled.
  const Instruction& at(u64 offset) {
    return offset / 4 < decoded_.size() && decoded_[offset / 4] ? *decoded_[offset / 4] : decode(offset);
  }

 private:
  /// Returns the size, and leaves the text in `printed_`.
  u64 disassemble(u64 offset);
  const Instruction& decode(u64 offset);

  CodeObject code_;
  u64 disassembler_ = 0;
  std::string printed_;
  std::vector<std::unique_ptr<Instruction>> decoded_;
};

}  // namespace regraft::amd
