// Reads an AMD code object: its loaded image, and each kernel's descriptor and metadata.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/backends/rocm/amd/target.hpp"

namespace regraft::amd {

/// As LLVM's AMDGPU usage guide lays it out.
struct Descriptor {
  u32 lds_bytes;
  u32 scratch_bytes;
  u32 kernarg_bytes;
  u32 reserved0;
  i64 entry_offset;
  std::array<u32, 5> reserved1;
  u32 resources3;
  u32 resources1;
  u32 resources2;
  u16 properties;
  std::array<u16, 3> reserved2;
};

struct Parameter {
  std::string kind;  ///< `global_buffer`, `by_value`, or the name of a hidden one.
  u32 offset = 0;
  u32 size = 0;
};

struct Kernel {
  std::string name;
  Descriptor descriptor{};
  u64 entry = 0;  ///< In the image.
  std::vector<Parameter> parameters;
  std::vector<Parameter> hidden_parameters;
  u32 most_threads = 0;
  u32 vector_registers = 0;
  u32 accumulation_registers = 0;
};

struct CodeObject {
  /// Like HIP, it trusts the file to say how long it is. Throws unless it is a code object for one of `kTargets`.
  explicit CodeObject(const void* file);

  const Target* target = nullptr;
  std::vector<u8> image;
  std::map<std::string, Kernel> kernels;
};

}  // namespace regraft::amd
