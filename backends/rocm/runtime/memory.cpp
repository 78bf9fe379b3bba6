#include "backends/rocm/runtime/memory.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <regraft/support/error.hpp>

namespace regraft::rocm {

Memory::Memory(const Program& program, Device& device) : device_(device), areas_(program.areas) {
  areas_[0] = {device.allocate(program.memory_bytes), program.memory_bytes};
  for (const Weight& weight : program.weights) device.upload(pointer(weight.offset), weight.tensor.bytes());
}

void Memory::reserve(Address address, std::int64_t bytes) {
  const std::uint64_t held = room(address);
  if (std::cmp_less_equal(bytes, held)) return;
  // What has grown once is likely to go on, and each move makes the launch graphs useless.
  const auto roomy = static_cast<std::int64_t>(held == 0 ? 0 : std::max<std::uint64_t>(held + (held / 2), 64 << 10));
  const std::shared_ptr<void> old = renew(address, std::max(bytes, roomy));
  device_.copy(pointer(address), old.get(), held);
  if (old) device_.finish();
}

std::shared_ptr<void> Memory::renew(Address address, std::int64_t bytes) {
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 48U;
  if (address.area == 0) throw Error("the buffer at {} does not lie in the program's memory", address.offset);
  if (bytes < 0 || bytes > kMostBytes) throw Error("the model needs more than {} bytes of device memory", kMostBytes);
  return std::exchange(areas_[address.area], {device_.allocate(bytes), static_cast<std::uint64_t>(bytes)}).memory;
}

std::byte* Memory::nothing() {
  if (!nothing_) {
    constexpr std::array<std::byte, 256> kZeros{};
    nothing_ = device_.allocate(kZeros.size());
    device_.upload(nothing_.get(), kZeros);
  }
  return static_cast<std::byte*>(nothing_.get());
}

}  // namespace regraft::rocm
