#include "tests/backends/rocm/amd/code_object.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include <regraft/support/error.hpp>

namespace regraft::amd {
namespace {

using Json = nlohmann::json;

constexpr u16 kAmdGpuMachine = 224;
constexpr u32 kMetadataNote = 32;

template <class T>
T record(const u8* table, u64 index = 0) {
  T value;
  std::memcpy(&value, table + (index * sizeof(T)), sizeof(T));
  return value;
}

Json metadata_in(const u8* note, const u8* end) {
  const auto padded = [](u32 size) { return (size + 3) / 4 * 4; };
  while (note < end) {
    const auto header = record<Elf64_Nhdr>(note);
    const u8* contents = note + sizeof(header) + padded(header.n_namesz);
    if (header.n_type == kMetadataNote) return Json::from_msgpack(contents, contents + header.n_descsz);
    note = contents + padded(header.n_descsz);
  }
  return {};
}

Kernel kernel_of(const Json& metadata, const std::vector<u8>& image, u64 descriptor_at) {
  Kernel kernel{.name = metadata.at(".name"),
                .descriptor = record<Descriptor>(&image.at(descriptor_at)),
                .most_threads = metadata.at(".max_flat_workgroup_size"),
                .vector_registers = metadata.at(".vgpr_count"),
                .accumulation_registers = metadata.value(".agpr_count", 0U)};
  kernel.entry = descriptor_at + kernel.descriptor.entry_offset;
  for (const Json& entry : metadata.value(".args", Json::array())) {
    const Parameter parameter{entry.at(".value_kind"), entry.at(".offset"), entry.at(".size")};
    (parameter.kind.starts_with("hidden_") ? kernel.hidden_parameters : kernel.parameters).push_back(parameter);
  }
  return kernel;
}

}  // namespace

CodeObject::CodeObject(const void* file) {
  const auto* bytes = static_cast<const u8*>(file);
  if (std::strncmp(static_cast<const char*>(file), ELFMAG, SELFMAG) != 0) throw Error("the code is not an ELF file");
  const auto header = record<Elf64_Ehdr>(bytes);
  target = std::ranges::find(kTargets, header.e_flags & 0xFFU, &Target::machine);
  if (header.e_machine != kAmdGpuMachine || target == kTargets.end())
    throw Error("the code is for an architecture that is not modelled");

  Json metadata;
  for (int at = 0; at < header.e_phnum; ++at) {
    const auto segment = record<Elf64_Phdr>(bytes + header.e_phoff, at);
    const u8* contents = bytes + segment.p_offset;
    if (segment.p_type == PT_NOTE && metadata.is_null()) metadata = metadata_in(contents, contents + segment.p_filesz);
    if (segment.p_type != PT_LOAD) continue;
    image.resize(std::max<u64>(image.size(), segment.p_vaddr + segment.p_memsz));
    std::copy_n(contents, segment.p_filesz, image.begin() + segment.p_vaddr);
  }

  std::map<std::string, u64> symbols;
  for (int at = 0; at < header.e_shnum; ++at) {
    const auto section = record<Elf64_Shdr>(bytes + header.e_shoff, at);
    if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC) != 0 && section.sh_size > 0)
      throw Error("relocations are not modelled");
    if (section.sh_type != SHT_DYNSYM) continue;
    const u8* names = bytes + record<Elf64_Shdr>(bytes + header.e_shoff, section.sh_link).sh_offset;
    for (u64 index = 0; index < section.sh_size / sizeof(Elf64_Sym); ++index) {
      const auto symbol = record<Elf64_Sym>(bytes + section.sh_offset, index);
      symbols[reinterpret_cast<const char*>(names + symbol.st_name)] = symbol.st_value;
    }
  }
  for (const Json& entry : metadata.at("amdhsa.kernels"))
    kernels[entry.at(".name")] = kernel_of(entry, image, symbols.at(entry.at(".symbol")));
}

}  // namespace regraft::amd
