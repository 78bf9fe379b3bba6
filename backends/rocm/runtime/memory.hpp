// The device memory of a running program.
#pragma once

#include <vector>

#include <regraft/backends/rocm/device.hpp>

namespace regraft::rocm {

class Memory {
 public:
  /// With the weights in place.
  Memory(const Program& program, Device& device);

  /// Good until its area grows.
  [[nodiscard]] std::byte* pointer(Address address) const {
    return static_cast<std::byte*>(areas_[address.area].memory.get()) + address.offset;
  }
  /// The bytes from there to the end of its area.
  [[nodiscard]] std::uint64_t room(Address address) const { return areas_[address.area].bytes - address.offset; }
  /// Makes room for so many bytes, and keeps those that are there.
  void reserve(Address address, std::int64_t bytes);
  /// Gives an area other memory, and returns what it had.
  std::shared_ptr<void> renew(Address address, std::int64_t bytes);
  /// What stands for an empty tensor: a few zeros, since a kernel may load from it and drop what it gets.
  std::byte* nothing();

 private:
  struct Area {
    std::shared_ptr<void> memory;
    std::uint64_t bytes = 0;
  };

  Device& device_;
  std::vector<Area> areas_;
  std::shared_ptr<void> nothing_;
};

}  // namespace regraft::rocm
