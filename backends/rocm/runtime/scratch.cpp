#include "backends/rocm/runtime/scratch.hpp"

#include <elf.h>

#include <cstdint>
#include <cstring>

#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

template <class T>
T read(std::string_view code, std::uint64_t offset) {
  if (offset > code.size() || code.size() - offset < sizeof(T)) throw Error("the compiler's code object is cut short");
  T value;
  std::memcpy(&value, code.data() + offset, sizeof value);
  return value;
}

}  // namespace

/// The symbol `NAME.kd` is a kernel's descriptor, whose second word is the scratch memory of each thread.
std::set<std::string> kernels_with_scratch(std::string_view code) {
  const auto header = read<Elf64_Ehdr>(code, 0);
  const auto section = [&](std::size_t at) {
    return read<Elf64_Shdr>(code, header.e_shoff + (at * sizeof(Elf64_Shdr)));
  };
  std::set<std::string> kernels;
  for (std::size_t at = 0; at < header.e_shnum; ++at) {
    const Elf64_Shdr symbols = section(at);
    if (symbols.sh_type != SHT_DYNSYM) continue;
    for (std::uint64_t offset = 0; offset < symbols.sh_size; offset += sizeof(Elf64_Sym)) {
      const auto symbol = read<Elf64_Sym>(code, symbols.sh_offset + offset);
      const std::string_view rest = code.substr(section(symbols.sh_link).sh_offset + symbol.st_name);
      const std::string_view name = rest.substr(0, rest.find('\0'));
      if (!name.ends_with(".kd")) continue;
      const Elf64_Shdr home = section(symbol.st_shndx);
      const std::uint64_t descriptor = home.sh_offset + (symbol.st_value - home.sh_addr);
      if (read<std::uint32_t>(code, descriptor + sizeof(std::uint32_t)) > 0)
        kernels.emplace(name.substr(0, name.rfind('.')));
    }
  }
  return kernels;
}

}  // namespace regraft::rocm
