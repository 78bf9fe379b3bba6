#include "backends/rocm/runtime/driver.hpp"

#include <fmt/format.h>

#include <array>

#include "backends/rocm/runtime/installation.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

SharedLibrary find_driver(Platform platform) {
  const Installation installation = Installation::find(platform);
  if (!installation.has(GpuLibrary::driver)) throw NoDevice(installation.why_missing(GpuLibrary::driver));
  return installation.open(GpuLibrary::driver);
}

}  // namespace

GpuDriver::GpuDriver(Platform platform) : platform_(platform), library_(find_driver(platform)) {
  const SharedLibrary& library = library_;
  REGRAFT_DRIVER_FUNCTIONS(REGRAFT_BIND_FUNCTION)
  if (platform == Platform::hip) {
    set_hip_device_.bind(library, "hipSetDevice");
  } else {
    set_cuda_context_.bind(library, "cuCtxSetCurrent");
    set_cuda_attribute_.bind(library, "cuFuncSetAttribute");
    launch_cuda_with_attributes_.bind(library, "cuLaunchKernelEx");
  }
}

int GpuDriver::count() const {
  constexpr int kNoDevice = 100;
  // Either call may be the one that reports the lack of a device.
  const int started = initialise.unchecked(0);
  int devices = 0;
  const int counted = count_devices.unchecked(&devices);
  if (started == kNoDevice || counted == kNoDevice || (started == 0 && counted == 0 && devices == 0))
    throw NoDevice("the driver finds none");
  check(started, initialise.name);
  check(counted, count_devices.name);
  return devices;
}

std::string GpuDriver::name_of(int device) const {
  std::array<char, kDeviceNameBytes> text{};
  call(device_name, text.data(), text.size() - 1, device);
  return text.data();
}

std::string GpuDriver::architecture_of(int device) const {
  return platform_ == Platform::hip ? hip_architecture(device) : cuda_architecture(device);
}

std::string GpuDriver::start() {
  count();
  if (platform_ == Platform::hip) return architecture_of(0);
  LoadedFunction<Handle*, int> retain;
  LoadedFunction<int> let_go;
  retain.bind(library_, "cuDevicePrimaryCtxRetain");
  let_go.bind(library_, "cuDevicePrimaryCtxRelease_v2");
  Handle context = nullptr;
  call(retain, &context, 0);
  cuda_context_ = {context, [let_go](Handle) { let_go.unchecked(0); }};
  return architecture_of(0);
}

void GpuDriver::enter() const {
  if (platform_ == Platform::hip) {
    call(set_hip_device_, 0);
  } else {
    call(set_cuda_context_, cuda_context_.get());
  }
}

void GpuDriver::prepare(Handle function, const Launch& shape) const {
  constexpr int kMostDynamicSharedBytes = 8;
  if (platform_ != Platform::cuda || shape.shared_bytes == 0) return;
  call(set_cuda_attribute_, function, kMostDynamicSharedBytes, static_cast<int>(shape.shared_bytes));
}

void GpuDriver::start_kernel(Handle function, const Launch& shape, Handle stream, void** arguments) const {
  if (platform_ != Platform::cuda || !shape.starts_early) {
    call(launch, function, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes, stream, arguments, nullptr);
    return;
  }
  // CUlaunchAttribute and CUlaunchConfig.
  const struct {
    int programmatic_stream_serialisation = 6;
    alignas(8) std::array<int, 16> value{1};
  } attribute;
  const struct {
    std::array<unsigned, 3> grid, block;
    unsigned shared_bytes;
    Handle stream;
    const void* attributes;
    unsigned attribute_count;
  } configuration{{shape.blocks, 1, 1}, {shape.threads, 1, 1}, shape.shared_bytes, stream, &attribute, 1};
  call(launch_cuda_with_attributes_, &configuration, function, arguments, nullptr);
}

void GpuDriver::check(int status, const std::string& function) const {
  if (status == 0) return;
  const char* reason = nullptr;
  if (platform_ == Platform::hip) {
    const char* (*describe)(int) = nullptr;
    library_.bind(describe, "hipGetErrorString");
    reason = describe(status);
  } else {
    int (*describe)(int, const char**) = nullptr;
    library_.bind(describe, "cuGetErrorString");
    describe(status, &reason);
  }
  throw Error("{} failed: {} (error {})", function, reason != nullptr ? reason : "unknown", status);
}

std::string GpuDriver::hip_architecture(int device) const {
  // The layout of hipDeviceProp_t changes between releases. In each, the device's name comes first, and the only other
  // text is the architecture with its features: `gfx90a:sramecc+:xnack-`.
  alignas(std::max_align_t) std::array<char, kDevicePropertiesBytes> properties{};
  LoadedFunction<void*, int> describe;
  describe.bind(library_, "hipGetDevicePropertiesR0600");
  call(describe, properties.data(), device);
  const std::size_t start = std::string_view(properties.data(), properties.size()).rfind("gfx");
  if (start == std::string_view::npos || start < kDeviceNameBytes)
    throw Error("the device does not name its architecture");
  const std::string_view full(&properties[start]);
  return std::string(full.substr(0, full.find(':')));
}

std::string GpuDriver::cuda_architecture(int device) const {
  constexpr int kMajorVersion = 75;
  constexpr int kMinorVersion = 76;
  LoadedFunction<int*, int, int> attribute;
  attribute.bind(library_, "cuDeviceGetAttribute");
  int major = 0;
  int minor = 0;
  call(attribute, &major, kMajorVersion, device);
  call(attribute, &minor, kMinorVersion, device);
  return fmt::format("sm_{}{}", major, minor);
}

}  // namespace regraft::rocm
