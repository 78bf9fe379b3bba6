// Something that runs kernels: a GPU, or an emulation of one on the host.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include <regraft/backends/rocm/architecture.hpp>
#include <regraft/backends/rocm/program.hpp>

namespace regraft::rocm {

/// Work runs in the order in which it is started. Whatever a device returns must not outlive it, and one thread at a
/// time may use it.
class Device {
 public:
  /// Starts some work when called.
  using Work = std::function<void()>;
  /// Loaded code. Given a launch and the addresses of its buffers, it returns the work.
  using Module = std::function<Work(const Launch&, std::vector<void*>)>;

  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Architecture architecture() const = 0;

  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  /// The bytes may change once it returns.
  virtual void upload(void* to, std::span<const std::byte> bytes) = 0;
  /// It waits for all work, and for the copy.
  virtual void download(std::span<std::byte> bytes, const void* from) = 0;
  /// Within the device.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Waits for all work.
  virtual void finish() = 0;
  /// Waits for the work on a stream of the caller's.
  virtual void await(void* stream) = 0;
  /// The `hipStream_t` or `CUstream` on which the work runs, or null for the host.
  [[nodiscard]] virtual void* stream() const = 0;

  virtual Module load(std::string_view code) = 0;
  virtual Work multiply(const Gemm& gemm, std::vector<void*> buffers) = 0;
  /// The same work, at the cost of one launch. It must have run once, since a BLAS loads its kernels and takes its
  /// workspace on first use, which it cannot do while it is being recorded.
  virtual Work record(Work work) = 0;
  /// Runs the work, and returns how long the device took.
  virtual double seconds(const Work& work) = 0;
};

/// The first GPU of `hip` or `cuda`. Throws with the reason if there is none.
std::unique_ptr<Device> open_gpu(Platform platform);
/// Runs a kernel's threads one at a time, in wavefronts of 32 or 64.
std::unique_ptr<Device> open_host(int wavefront_size = 64);

using Warn = std::function<void(const std::string&)>;
void warn_on_stderr(const std::string& warning);
/// A HIP device, or else a CUDA one, or else the host. `warn` is told of a GPU or a driver that is there but fails.
std::unique_ptr<Device> open_any_device(int host_wavefront_size = 64, const Warn& warn = warn_on_stderr);

}  // namespace regraft::rocm
