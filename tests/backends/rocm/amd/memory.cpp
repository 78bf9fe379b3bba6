#include "tests/backends/rocm/amd/memory.hpp"

#include <algorithm>

#include <regraft/support/error.hpp>

namespace regraft::amd {
namespace {

constexpr u32 kWindowBits = 40;

/// Window 0 is left to null pointers.
u64 start_of(u64 window) { return ((window + 1) << kWindowBits) + (u64{1} << (kWindowBits - 1)) - 256; }

}  // namespace

u64 AddressSpace::map(std::string name, Region region) {
  windows_.push_back({std::move(name), region.bytes, region});
  return start_of(windows_.size() - 1);
}

u64 AddressSpace::map_constant(std::string name, std::span<const u8> bytes) {
  windows_.push_back({std::move(name), bytes});
  return start_of(windows_.size() - 1);
}

std::pair<const AddressSpace::Window&, u64> AddressSpace::locate(const char* verb, u64 address, u64 size) const {
  const u64 index = (address >> kWindowBits) - 1;
  if (index >= windows_.size()) throw Error("it {} at {:#x}, which is outside every tensor", verb, address);
  const Window& window = windows_[index];
  const i64 offset = address - start_of(index);
  if (offset < 0 || offset + size > window.bytes.size()) {
    throw Error("it {} {} bytes at offset {}, outside the {} bytes of {}", verb, size, offset, window.bytes.size(),
                window.name);
  }
  return {window, offset};
}

void AddressSpace::read(u64 address, std::span<u8> bytes) const {
  const auto [window, offset] = locate("reads", address, bytes.size());
  for (u64 at = 0; at < bytes.size(); ++at) {
    if (!window.writable.written.empty() && window.writable.written[offset + at] == 0)
      throw Error("it reads byte {} of {}, which nothing has written", offset + at, window.name);
    bytes[at] = window.bytes[offset + at];
  }
}

void AddressSpace::read_widened(u64 address, std::span<u8> bytes) const {
  read(address, bytes.first(1));
  const auto [window, offset] = locate("reads", address, 1);
  for (u64 at = 0; at < bytes.size(); ++at)
    bytes[at] = offset + at < window.bytes.size() ? window.bytes[offset + at] : 0xFF;
}

void AddressSpace::write(u64 address, std::span<const u8> bytes) const {
  const auto [window, offset] = locate("writes", address, bytes.size());
  if (window.writable.bytes.empty()) throw Error("it writes to {}, which is constant", window.name);
  std::ranges::copy(bytes, window.writable.bytes.begin() + offset);
  std::ranges::fill(window.writable.written.subspan(offset, bytes.size()), 1);
}

}  // namespace regraft::amd
