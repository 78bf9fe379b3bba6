#include "tests/backends/rocm/amd/decoder.hpp"

#include <amd_comgr/amd_comgr.h>

#include <algorithm>
#include <cstring>

#include <regraft/support/error.hpp>

namespace regraft::amd {

Decoder::Decoder(CodeObject code) : code_(std::move(code)), decoded_(code_.image.size() / 4) {
  const auto read = [](u64 from, char* to, u64 size, void* self) {
    const std::vector<u8>& image = static_cast<Decoder*>(self)->code_.image;
    size = std::min(size, image.size() - from);
    std::copy_n(image.begin() + from, size, to);
    return size;
  };
  const auto print = [](const char* text, void* self) { static_cast<Decoder*>(self)->printed_ = text; };
  const std::string isa = "amdgcn-amd-amdhsa--" + std::string(code_.target->name);
  amd_comgr_disassembly_info_t info{};
  if (amd_comgr_create_disassembly_info(isa.c_str(), read, print, [](u64, void*) {}, &info) != AMD_COMGR_STATUS_SUCCESS)
    throw Error("comgr cannot disassemble {}", code_.target->name);
  disassembler_ = info.handle;
}

Decoder::~Decoder() { amd_comgr_destroy_disassembly_info({disassembler_}); }

u64 Decoder::disassemble(u64 offset) {
  u64 size = 0;
  const auto succeeds = [&] {
    return amd_comgr_disassemble_instruction({disassembler_}, offset, this, &size) == AMD_COMGR_STATUS_SUCCESS;
  };
  if (offset + 8 > code_.image.size()) throw Error("it jumps to {:#x}, which is outside the code", offset);
  // On RDNA, newer assemblers such as Triton's put the constant 0 in the sources that a long instruction does not use.
  // The hardware ignores those, but ROCm 6's disassembler wants them clear.
  constexpr u64 kConstantZero = 0x80;
  for (const u32 source : {50, 41}) {
    if (succeeds()) return size;
    u64 bits = 0;
    std::memcpy(&bits, &code_.image[offset], sizeof(bits));
    if (code_.target->family == Family::cdna || (bits >> source & low_bits(9)) != kConstantZero) break;
    bits ^= kConstantZero << source;
    std::memcpy(&code_.image[offset], &bits, sizeof(bits));
  }
  if (!succeeds()) throw Error("comgr cannot disassemble the instruction at {:#x}", offset);
  return size;
}

const Instruction& Decoder::decode(u64 offset) {
  const u64 size = disassemble(offset);
  std::string_view text = printed_;
  text.remove_prefix(text.find_first_not_of(" \t"));
  text = text.substr(0, text.find_last_not_of(" \t\n") + 1);
  try {
    decoded_[offset / 4] = std::make_unique<Instruction>(parse_instruction(text, *code_.target));
  } catch (const std::exception& error) {
    throw Error("`{}`: {}", text, error.what());
  }
  decoded_[offset / 4]->size = size;
  return *decoded_[offset / 4];
}

}  // namespace regraft::amd
