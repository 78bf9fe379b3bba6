// Global memory as one launch sees it.
//
// Each argument gets a window of addresses to itself, a terabyte from the next. So an access that leaves its tensor
// finds nothing, even where the real memory holds another argument of the same launch. A tensor starts just below a
// multiple of 2³², so that an address sum that drops its carry goes astray too.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tests/backends/rocm/amd/numbers.hpp"

namespace regraft::amd {

/// Some memory, and for each byte of it whether anything has written it.
struct Region {
  std::span<u8> bytes;
  std::span<u8> written;

  [[nodiscard]] Region part(u64 offset, u64 size) const {
    return {bytes.subspan(offset, size), written.subspan(offset, size)};
  }
};

class AddressSpace {
 public:
  /// These return the address of the first byte. The memory must outlive the address space.
  u64 map(std::string name, Region region);
  u64 map_constant(std::string name, std::span<const u8> bytes);

  /// These throw if a byte lies outside its window, or is read before it is written.
  void read(u64 address, std::span<u8> bytes) const;
  void write(u64 address, std::span<const u8> bytes) const;
  /// The compiler widens scalar loads past the end of what it needs, so only their first byte must be valid.
  void read_widened(u64 address, std::span<u8> bytes) const;

 private:
  struct Window {
    std::string name;
    std::span<const u8> bytes;
    Region writable;  ///< Empty for a constant.
  };

  /// The window, and the offset in it.
  [[nodiscard]] std::pair<const Window&, u64> locate(const char* verb, u64 address, u64 size) const;

  std::vector<Window> windows_;
};

}  // namespace regraft::amd
