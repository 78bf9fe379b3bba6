#include "tests/backends/rocm/amd/runtime/device.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "backends/rocm/runtime/environment.hpp"
#include <regraft/support/error.hpp>

namespace regraft::amd {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, instructions, matrix_macs, global_read_bytes, global_written_bytes,
                                   lds_bytes, lds_bank_conflicts)

namespace {

constexpr u64 kLdsBytes = 65536;
constexpr u8 kUnwritten = 0xFF;

}  // namespace

Device::Device()
    : target_(std::ranges::find(kTargets, rocm::environment("REGRAFT_EMULATOR_ARCH"), &Target::name)),
      counts_file_(rocm::environment("REGRAFT_EMULATOR_COUNTS")) {
  require(target_ != kTargets.end(), Status::no_device, "REGRAFT_EMULATOR_ARCH names no architecture that is modelled");
  if (const std::string folder = rocm::environment("REGRAFT_EMULATOR_PLAN"); !folder.empty()) plan_.emplace(folder);
}

Handle Device::allocate(std::size_t bytes) {
  require(bytes < Handles<Allocation>::kSpacing, Status::out_of_memory, "the device has 64 GiB");
  return allocations_.add({std::vector(bytes, kUnwritten), std::vector<u8>(bytes)});
}

void Device::release(Handle memory) {
  streams_.finish();
  allocations_.remove(memory);
}

void* Device::allocate_pinned(std::size_t bytes) { return pinned_[pinned_.add(std::vector(bytes, kUnwritten))].data(); }

void Device::release_pinned(void* memory) {
  streams_.finish();
  const auto found = std::ranges::find_if(pinned_, [&](const auto& entry) { return entry.second.data() == memory; });
  pinned_.remove(found == pinned_.end() ? nullptr : found->first);
}

Argument Device::locate(u64 address) {
  const u64 offset = address % Handles<Allocation>::kSpacing;
  Allocation& allocation = allocations_[std::bit_cast<Handle>(address - offset)];
  return {offset, Region{allocation.bytes, allocation.written}};
}

Region Device::reach(Handle address, std::size_t size) {
  const auto [offset, whole] = locate(std::bit_cast<u64>(address));
  require(offset + size <= whole->bytes.size(), Status::invalid_value, "the copy leaves its allocation");
  return whole->part(offset, size);
}

void Device::upload(Handle to, std::span<const u8> bytes, Handle stream) {
  reach(to, bytes.size());
  // The device reads pinned memory when it gets there. Any other is copied at once.
  const bool is_pinned = std::ranges::any_of(pinned_, [&](const auto& entry) {
    return std::bit_cast<u64>(bytes.data()) - std::bit_cast<u64>(entry.second.data()) < entry.second.size();
  });
  std::vector<u8> copy(bytes.begin(), is_pinned ? bytes.begin() : bytes.end());
  streams_.enqueue(stream, [this, to, bytes, is_pinned, copy = std::move(copy)] {
    const Region region = reach(to, bytes.size());
    std::ranges::copy(is_pinned ? bytes : copy, region.bytes.begin());
    std::ranges::fill(region.written, 1);
  });
}

void Device::download(std::span<u8> bytes, Handle from, Handle stream) {
  reach(from, bytes.size());
  streams_.enqueue(stream, [this, from, bytes] {
    const Region region = reach(from, bytes.size());
    if (const auto gap = std::ranges::find(region.written, 0); gap != region.written.end())
      throw Error("nothing has written byte {} of the {} that are copied to the host", gap - region.written.begin(),
                  bytes.size());
    std::ranges::copy(region.bytes, bytes.begin());
  });
}

void Device::copy(Handle to, Handle from, std::size_t size, Handle stream) {
  reach(to, size);
  reach(from, size);
  streams_.enqueue(stream, [this, to, from, size] {
    std::ranges::copy(reach(from, size).bytes, reach(to, size).bytes.begin());
    std::ranges::copy(reach(from, size).written, reach(to, size).written.begin());
  });
}

Handle Device::load(const void* file) try {
  CodeObject code(file);
  require(code.target == target_, Status::no_binary_for_gpu, "the code is for another architecture");
  return modules_.add(std::make_unique<Decoder>(std::move(code)));
} catch (const std::exception& error) {
  throw Refusal{Status::invalid_image, error.what()};
}

// Launches that are still pending are not waited for, so they fail.
void Device::unload(Handle module) {
  const Decoder* decoder = modules_[module].get();
  for (auto at = functions_.begin(); at != functions_.end();) {
    const auto& [handle, function] = *at++;
    if (function.decoder == decoder) functions_.remove(handle);
  }
  modules_.remove(module);
}

Handle Device::find(Handle module, const std::string& name) {
  Decoder& decoder = *modules_[module];
  require(decoder.code().kernels.contains(name), Status::not_found, "the module has no such kernel");
  return functions_.add({&decoder, &decoder.code().kernels.at(name)});
}

void Device::launch(Handle function, const Grid& grid, void* const* values, Handle stream) {
  const Kernel& kernel = *functions_[function].kernel;
  require(grid.blocks > 0 && grid.threads > 0 && u64{grid.blocks} * grid.threads <= UINT32_MAX,
          Status::invalid_configuration, "the grid is empty or too large");
  require(grid.threads <= kernel.most_threads, Status::launch_failure, "the block exceeds the kernel's launch bounds");
  require(u64{kernel.descriptor.lds_bytes} + grid.dynamic_lds_bytes <= kLdsBytes, Status::invalid_value,
          "the block needs more than 64 KiB of LDS");
  std::vector<u64> copies(kernel.parameters.size());
  for (std::size_t at = 0; at < copies.size(); ++at) {
    require(kernel.parameters[at].size <= sizeof(u64), Status::not_supported, "wide arguments are not modelled");
    std::memcpy(&copies[at], values[at], kernel.parameters[at].size);
  }
  streams_.enqueue(stream, [this, function, grid, copies] { run(function, grid, copies); });
}

void Device::run(Handle function, const Grid& grid, std::span<const u64> values) {
  const auto [decoder, kernel] = functions_[function];
  std::vector<Argument> arguments;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const bool is_pointer = kernel->parameters[at].kind == "global_buffer" && values[at] != 0;
    arguments.push_back(is_pointer ? locate(values[at]) : Argument{values[at]});
  }
  const std::string operators = plan_ ? plan_->confine(kernel->name, arguments) : "";
  const nlohmann::json entry{
      {"kernel", kernel->name}, {"operators", operators}, {"counts", dispatch(*decoder, *kernel, grid, arguments)}};
  if (!counts_file_.empty()) std::ofstream(counts_file_, std::ios::app) << entry << '\n';
}

}  // namespace regraft::amd
