// The one device of the stand-in: its memory, its modules, and launches on the emulator.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tests/backends/rocm/amd/runtime/plan.hpp"
#include "tests/backends/rocm/amd/runtime/streams.hpp"

namespace regraft::amd {

class Device {
 public:
  /// From the environment variables that docs/emulator.md lists.
  Device();

  [[nodiscard]] const Target& target() const { return *target_; }
  Streams& streams() { return streams_; }

  Handle allocate(std::size_t bytes);
  void release(Handle memory);
  void* allocate_pinned(std::size_t bytes);
  void release_pinned(void* memory);
  void upload(Handle to, std::span<const u8> bytes, Handle stream);
  void download(std::span<u8> bytes, Handle from, Handle stream);
  void copy(Handle to, Handle from, std::size_t size, Handle stream);

  Handle load(const void* file);
  void unload(Handle module);
  Handle find(Handle module, const std::string& name);
  /// `values` has a pointer to each argument.
  void launch(Handle function, const Grid& grid, void* const* values, Handle stream);

 private:
  struct Allocation {
    std::vector<u8> bytes;
    std::vector<u8> written;
  };
  struct Function {
    Decoder* decoder;
    const Kernel* kernel;
  };

  /// The whole allocation, and the address's offset in it.
  Argument locate(u64 address);
  Region reach(Handle address, std::size_t size);
  void run(Handle function, const Grid& grid, std::span<const u64> values);

  const Target* target_ = nullptr;
  std::optional<Plan> plan_;
  std::string counts_file_;
  Streams streams_;
  Handles<Allocation> allocations_{"allocation", 4};
  Handles<std::vector<u8>> pinned_{"pinned allocation", 5};
  Handles<std::unique_ptr<Decoder>> modules_{"module", 6};
  Handles<Function> functions_{"function", 7};
};

}  // namespace regraft::amd
