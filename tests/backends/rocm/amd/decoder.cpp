#include "tests/backends/rocm/amd/decoder.hpp"

#include <amd_comgr/amd_comgr.h>

#include <algorithm>

#include "ir/error.hpp"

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

const Instruction& Decoder::decode(u64 offset) {
  u64 size = 0;
  if (offset / 4 >= decoded_.size() ||
      amd_comgr_disassemble_instruction({disassembler_}, offset, this, &size) != AMD_COMGR_STATUS_SUCCESS)
    throw Error("there is no instruction at {:#x}", offset);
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
