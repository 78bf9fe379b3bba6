#include "backends/rocm/runtime/driver.hpp"

#include <fmt/format.h>

#include <array>

#include "backends/rocm/runtime/environment.hpp"
#include "ir/error.hpp"

namespace regraft::rocm {
namespace {

SharedLibrary find_driver(Platform platform) {
  static constexpr std::array kHip{"libamdhip64.so.7", "libamdhip64.so.6"};
  static constexpr std::array kCuda{"libcuda.so.1"};
  std::optional<SharedLibrary> found = platform == Platform::hip ? SharedLibrary::find(kHip, rocm_libraries())
                                                                 : SharedLibrary::find(kCuda, cuda_libraries());
  if (!found) throw Error("{} is not installed", platform == Platform::hip ? "libamdhip64 of ROCm 6 or 7" : kCuda[0]);
  return *std::move(found);
}

}  // namespace

Driver::Driver(Platform platform) : platform_(platform), library_(find_driver(platform)) {
  const SharedLibrary& library = library_;
  REGRAFT_DRIVER_FUNCTIONS(REGRAFT_BIND_FUNCTION)
  if (platform == Platform::hip) {
    set_hip_device_.bind(library, "hipSetDevice");
  } else {
    set_cuda_context_.bind(library, "cuCtxSetCurrent");
  }
}

std::string Driver::start() {
  int count = 0;
  call(initialise, 0);
  call(count_devices, &count);
  if (count == 0) throw Error("the driver finds none");
  if (platform_ == Platform::hip) return hip_architecture();
  Function<Handle*, int> retain;
  Function<int> let_go;
  retain.bind(library_, "cuDevicePrimaryCtxRetain");
  let_go.bind(library_, "cuDevicePrimaryCtxRelease_v2");
  Handle context = nullptr;
  call(retain, &context, 0);
  cuda_context_ = {context, [let_go](Handle) { let_go.unchecked(0); }};
  return cuda_architecture();
}

void Driver::enter() const {
  if (platform_ == Platform::hip) {
    call(set_hip_device_, 0);
  } else {
    call(set_cuda_context_, cuda_context_.get());
  }
}

void Driver::check(int status, const std::string& function) const {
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

std::string Driver::hip_architecture() const {
  // The layout of hipDeviceProp_t changes between releases. In each, the device's name comes first, and the only other
  // text is the architecture with its features: `gfx90a:sramecc+:xnack-`.
  alignas(std::max_align_t) std::array<char, kDevicePropertiesBytes> properties{};
  Function<void*, int> describe;
  describe.bind(library_, "hipGetDevicePropertiesR0600");
  call(describe, properties.data(), 0);
  const std::size_t start = std::string_view(properties.data(), properties.size()).rfind("gfx");
  if (start == std::string_view::npos || start < kDeviceNameBytes)
    throw Error("the device does not name its architecture");
  const std::string_view full(&properties[start]);
  return std::string(full.substr(0, full.find(':')));
}

std::string Driver::cuda_architecture() const {
  constexpr int kMajorVersion = 75;
  constexpr int kMinorVersion = 76;
  Function<int*, int, int> attribute;
  attribute.bind(library_, "cuDeviceGetAttribute");
  int major = 0;
  int minor = 0;
  call(attribute, &major, kMajorVersion, 0);
  call(attribute, &minor, kMinorVersion, 0);
  return fmt::format("sm_{}{}", major, minor);
}

}  // namespace regraft::rocm
