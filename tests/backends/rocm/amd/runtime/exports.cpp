// A stand-in for libamdhip64, with the functions that regraft calls.
#include <algorithm>
#include <mutex>

#include "tests/backends/rocm/amd/runtime/device.hpp"

namespace regraft::amd {
namespace {

/// Of `hipDeviceProp_tR0600`.
constexpr std::size_t kPropertiesBytes = 1472;
constexpr std::size_t kArchitectureOffset = 1160;
constexpr int kVersion = 60'300'000;
constexpr std::string_view kName = "regraft's emulator";

/// HIP's interface has no object to keep these in.
std::mutex lock;
std::optional<Device> the_device;
thread_local std::string last_reason;

Status call(const std::function<void(Device&)>& function) try {
  const std::scoped_lock held(lock);
  function(the_device ? *the_device : the_device.emplace());
  return Status::success;
} catch (const Refusal& refusal) {
  last_reason = refusal.reason;
  return refusal.status;
} catch (const std::exception& error) {
  last_reason = error.what();
  return Status::invalid_value;
}

/// Destructors ignore the status, so a failure is printed too.
Status destroy(const std::function<void(Device&)>& function) {
  const Status status = call(function);
  if (status != Status::success) fmt::print(stderr, "libamdhip64: {}\n", last_reason);
  return status;
}

Status query(int ordinal, const std::function<void(Device&)>& function) {
  return call([&](Device& device) {
    require(ordinal == 0, Status::invalid_device, "there is one device");
    function(device);
  });
}

void require_flags(u64 flags, u64 known) { require((flags & ~known) == 0, Status::invalid_value, "unknown flags"); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are HIP's
#pragma GCC visibility push(default)
extern "C" {

/// It is more exact than HIP's: the reason of this thread's last failure.
const char* hipGetErrorString(Status /*status*/) { return last_reason.c_str(); }

Status hipInit(unsigned flags) {
  return call([&](Device&) { require_flags(flags, 0); });
}
/// The next call reads the environment again.
Status hipDeviceReset() {
  const std::scoped_lock held(lock);
  the_device.reset();
  return Status::success;
}
Status hipRuntimeGetVersion(int* version) {
  *version = kVersion;
  return Status::success;
}
Status hipGetDeviceCount(int* count) {
  *count = 0;
  return call([&](Device&) { *count = 1; });
}
Status hipSetDevice(int ordinal) {
  return query(ordinal, [](Device&) {});
}
Status hipDeviceGetName(char* name, int size, int ordinal) {
  return query(ordinal, [&](Device&) { name[kName.copy(name, size - 1)] = '\0'; });
}
Status hipGetDevicePropertiesR0600(char* properties, int ordinal) {
  return query(ordinal, [&](Device& device) {
    std::fill_n(properties, kPropertiesBytes, 0);
    std::ranges::copy(kName, properties);
    fmt::format_to(properties + kArchitectureOffset, "{}{}", device.target().name, device.target().features);
  });
}

Status hipMalloc(Handle* memory, std::size_t bytes) {
  return call([&](Device& device) { *memory = device.allocate(bytes); });
}
Status hipFree(Handle memory) {
  return destroy([&](Device& device) { device.release(memory); });
}
Status hipHostMalloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return call([&](Device& device) { *memory = device.allocate_pinned(bytes); });
}
Status hipHostFree(void* memory) {
  return destroy([&](Device& device) { device.release_pinned(memory); });
}
Status hipMemcpyHtoDAsync(Handle to, const u8* from, std::size_t bytes, Handle stream) {
  return call([&](Device& device) { device.upload(to, {from, bytes}, stream); });
}
Status hipMemcpyDtoHAsync(u8* to, Handle from, std::size_t bytes, Handle stream) {
  return call([&](Device& device) { device.download({to, bytes}, from, stream); });
}

Status hipMemcpyDtoDAsync(Handle to, Handle from, std::size_t bytes, Handle stream) {
  return call([&](Device& device) { device.copy(to, from, bytes, stream); });
}

Status hipModuleLoadData(Handle* module, const void* file) {
  return call([&](Device& device) { *module = device.load(file); });
}
Status hipModuleUnload(Handle module) {
  return destroy([&](Device& device) { device.unload(module); });
}
Status hipModuleGetFunction(Handle* function, Handle module, const char* name) {
  return call([&](Device& device) { *function = device.find(module, name); });
}
Status hipModuleLaunchKernel(Handle function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                             unsigned threads_y, unsigned threads_z, unsigned lds_bytes, Handle stream,
                             void* const* arguments, void* const* extra) {
  return call([&](Device& device) {
    require(blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1 && extra == nullptr,
            Status::not_supported, "only launches of one dimension, with a list of arguments, are modelled");
    device.launch(function, {blocks, threads, lds_bytes}, arguments, stream);
  });
}

Status hipStreamCreateWithFlags(Handle* stream, unsigned flags) {
  return call([&](Device& device) {
    require_flags(flags, 1);
    *stream = device.streams().create();
  });
}
Status hipStreamDestroy(Handle stream) {
  return destroy([&](Device& device) { device.streams().destroy(stream); });
}
Status hipStreamSynchronize(Handle stream) {
  return call([&](Device& device) { device.streams().synchronise(stream); });
}
Status hipStreamBeginCapture(Handle stream, unsigned mode) {
  return call([&](Device& device) {
    require(mode <= 2, Status::invalid_value, "unknown mode of capture");
    device.streams().begin_capture(stream);
  });
}
Status hipStreamEndCapture(Handle stream, Handle* graph) {
  return call([&](Device& device) { *graph = device.streams().end_capture(stream); });
}
Status hipGraphDestroy(Handle graph) {
  return destroy([&](Device& device) { device.streams().destroy_graph(graph); });
}
Status hipGraphInstantiateWithFlags(Handle* instance, Handle graph, unsigned long long flags) {
  return call([&](Device& device) {
    require_flags(flags, 0);
    *instance = device.streams().instantiate(graph);
  });
}
Status hipGraphLaunch(Handle instance, Handle stream) {
  return call([&](Device& device) { device.streams().replay(instance, stream); });
}
Status hipGraphExecDestroy(Handle instance) {
  return destroy([&](Device& device) { device.streams().destroy_instance(instance); });
}

Status hipEventCreateWithFlags(Handle* event, unsigned flags) {
  return call([&](Device& device) {
    require_flags(flags, 1);
    *event = device.streams().create_event();
  });
}
Status hipEventRecord(Handle event, Handle stream) {
  return call([&](Device& device) { device.streams().record(event, stream); });
}
Status hipEventElapsedTime(float* milliseconds, Handle start, Handle end) {
  return call([&](Device& device) { *milliseconds = device.streams().milliseconds(start, end); });
}
Status hipEventDestroy(Handle event) {
  return destroy([&](Device& device) { device.streams().destroy_event(event); });
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

}  // namespace regraft::amd
