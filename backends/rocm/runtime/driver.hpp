// The table of driver functions. HIP's and CUDA's driver interfaces differ in their names, but not in their shapes.
#pragma once

#include <cstddef>
#include <string>

#include "support/shared_library.hpp"
#include <regraft/backends/rocm/architecture.hpp>
#include <regraft/backends/rocm/program.hpp>
#include <regraft/support/error.hpp>

namespace regraft::rocm {

/// A stream, an event, a module, a function, a graph, or device memory.
using Handle = void*;

/// Each row is a member, its function in HIP and in CUDA, and its parameters. All return 0 on success.
#define REGRAFT_DRIVER_FUNCTIONS(ROW)                                                                              \
  ROW(initialise, hipInit, cuInit, unsigned)                                                                       \
  ROW(count_devices, hipGetDeviceCount, cuDeviceGetCount, int*)                                                    \
  ROW(device_name, hipDeviceGetName, cuDeviceGetName, char*, int, int)                                             \
  ROW(allocate, hipMalloc, cuMemAlloc_v2, Handle*, std::size_t)                                                    \
  ROW(release, hipFree, cuMemFree_v2, Handle)                                                                      \
  ROW(allocate_pinned, hipHostMalloc, cuMemHostAlloc, Handle*, std::size_t, unsigned)                              \
  ROW(release_pinned, hipHostFree, cuMemFreeHost, Handle)                                                          \
  ROW(upload, hipMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2, Handle, const void*, std::size_t, Handle)                  \
  ROW(download, hipMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2, void*, const void*, std::size_t, Handle)                 \
  ROW(copy, hipMemcpyDtoDAsync, cuMemcpyDtoDAsync_v2, Handle, const void*, std::size_t, Handle)                    \
  ROW(load_module, hipModuleLoadData, cuModuleLoadData, Handle*, const void*)                                      \
  ROW(unload_module, hipModuleUnload, cuModuleUnload, Handle)                                                      \
  ROW(find_function, hipModuleGetFunction, cuModuleGetFunction, Handle*, Handle, const char*)                      \
  ROW(launch, hipModuleLaunchKernel, cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned,     \
      unsigned, unsigned, Handle, void**, void**)                                                                  \
  ROW(create_stream, hipStreamCreateWithFlags, cuStreamCreate, Handle*, unsigned)                                  \
  ROW(destroy_stream, hipStreamDestroy, cuStreamDestroy_v2, Handle)                                                \
  ROW(synchronise, hipStreamSynchronize, cuStreamSynchronize, Handle)                                              \
  ROW(begin_capture, hipStreamBeginCapture, cuStreamBeginCapture_v2, Handle, int)                                  \
  ROW(end_capture, hipStreamEndCapture, cuStreamEndCapture, Handle, Handle*)                                       \
  ROW(destroy_graph, hipGraphDestroy, cuGraphDestroy, Handle)                                                      \
  ROW(instantiate, hipGraphInstantiateWithFlags, cuGraphInstantiateWithFlags, Handle*, Handle, unsigned long long) \
  ROW(replay, hipGraphLaunch, cuGraphLaunch, Handle, Handle)                                                       \
  ROW(destroy_instance, hipGraphExecDestroy, cuGraphExecDestroy, Handle)                                           \
  ROW(create_event, hipEventCreateWithFlags, cuEventCreate, Handle*, unsigned)                                     \
  ROW(record_event, hipEventRecord, cuEventRecord, Handle, Handle)                                                 \
  ROW(milliseconds, hipEventElapsedTime, cuEventElapsedTime, float*, Handle, Handle)                               \
  ROW(destroy_event, hipEventDestroy, cuEventDestroy_v2, Handle)

/// The same for hipRTC and NVRTC.
#define REGRAFT_COMPILER_FUNCTIONS(ROW)                                                                      \
  ROW(version, hiprtcVersion, nvrtcVersion, int*, int*)                                                      \
  ROW(create, hiprtcCreateProgram, nvrtcCreateProgram, Handle*, const char*, const char*, int, const char**, \
      const char**)                                                                                          \
  ROW(compile, hiprtcCompileProgram, nvrtcCompileProgram, Handle, int, const char**)                         \
  ROW(log_size, hiprtcGetProgramLogSize, nvrtcGetProgramLogSize, Handle, std::size_t*)                       \
  ROW(log, hiprtcGetProgramLog, nvrtcGetProgramLog, Handle, char*)                                           \
  ROW(code_size, hiprtcGetCodeSize, nvrtcGetCUBINSize, Handle, std::size_t*)                                 \
  ROW(code, hiprtcGetCode, nvrtcGetCUBIN, Handle, char*)                                                     \
  ROW(destroy, hiprtcDestroyProgram, nvrtcDestroyProgram, Handle*)

inline constexpr unsigned kNonBlockingStream = 1;
inline constexpr unsigned kDefaultEvent = 0;
inline constexpr unsigned kDefaultPinning = 0;
inline constexpr int kRelaxedCapture = 2;
inline constexpr std::size_t kDeviceNameBytes = 256;
inline constexpr std::size_t kDevicePropertiesBytes = 8192;  ///< More than any release needs.

/// A function of a vendor's library, with the name to report it by.
template <class... Parameters>
struct LoadedFunction {
  int (*unchecked)(Parameters...) = nullptr;
  std::string name;

  void bind(const SharedLibrary& library, std::string symbol) {
    library.bind(unchecked, symbol);
    name = std::move(symbol);
  }
  void call(Parameters... arguments) const {
    if (const int status = unchecked(arguments...); status != 0) throw Error("{} failed with status {}", name, status);
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define REGRAFT_DECLARE_FUNCTION(member, hip, cuda, ...) LoadedFunction<__VA_ARGS__> member;
/// Needs `library` and `platform` in scope.
#define REGRAFT_BIND_FUNCTION(member, hip_name, cuda_name, ...) \
  member.bind(library, platform == Platform::hip ? #hip_name : #cuda_name);
// NOLINTEND(bugprone-macro-parentheses)

/// The platform has no driver here, or one that finds no device. Any other `Error` means that something is broken.
class NoDevice : public Error {
 public:
  using Error::Error;
};

/// The first device of a platform.
class GpuDriver {
 public:
  /// Throws `NoDevice` if the platform's library is not installed, and the loader's reason if it does not load.
  explicit GpuDriver(Platform platform);

  REGRAFT_DRIVER_FUNCTIONS(REGRAFT_DECLARE_FUNCTION)

  /// Throws with the driver's description if the function fails.
  template <class... Parameters>
  void call(const LoadedFunction<Parameters...>& function, std::type_identity_t<Parameters>... arguments) const {
    check(function.unchecked(arguments...), function.name);
  }

  /// How many devices there are. Throws `NoDevice` if none.
  int count() const;  // NOLINT(modernize-use-nodiscard): it also starts the driver
  /// These two need `count` or `start` to have been called.
  [[nodiscard]] std::string name_of(int device) const;
  [[nodiscard]] std::string architecture_of(int device) const;

  /// Finds the first device, and returns the name of its architecture. Throws `NoDevice` if there is none.
  std::string start();
  /// Directs this thread's calls to the device.
  void enter() const;

  /// Lets a function have as much shared memory as its launch asks for.
  void prepare(Handle function, const Launch& shape) const;
  void start_kernel(Handle function, const Launch& shape, Handle stream, void** arguments) const;

 private:
  void check(int status, const std::string& function) const;
  [[nodiscard]] std::string hip_architecture(int device) const;
  [[nodiscard]] std::string cuda_architecture(int device) const;

  Platform platform_;
  SharedLibrary library_;
  LoadedFunction<int> set_hip_device_;
  LoadedFunction<Handle> set_cuda_context_;
  LoadedFunction<Handle, int, int> set_cuda_attribute_;
  LoadedFunction<const void*, Handle, void**, void**> launch_cuda_with_attributes_;
  std::shared_ptr<void> cuda_context_;
};

}  // namespace regraft::rocm
