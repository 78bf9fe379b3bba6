// A GPU, through the table of driver functions.
#include <fmt/format.h>

#include <algorithm>

#include "backends/rocm/runtime/blas.hpp"
#include "backends/rocm/runtime/hardware.hpp"
#include <regraft/backends/rocm/device.hpp>
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

using Owned = std::shared_ptr<void>;

constexpr std::size_t kStagedBytes = std::size_t{4} << 20U;

class GpuDevice final : public Device {
 public:
  explicit GpuDevice(Platform platform) : driver_(platform), architecture_(Architecture::named(driver_.start())) {
    stream_ = make(driver_.create_stream, driver_.destroy_stream, kNonBlockingStream);
  }

  GpuDevice(const GpuDevice&) = delete;
  GpuDevice& operator=(const GpuDevice&) = delete;
  /// Uploads may still be reading the staging buffer.
  ~GpuDevice() override { driver_.synchronise.unchecked(stream_.get()); }

  [[nodiscard]] std::string name() const override { return driver_.name_of(0); }
  [[nodiscard]] Architecture architecture() const override { return architecture_; }

  Owned allocate(std::size_t bytes) override {
    return make(driver_.allocate, driver_.release, std::max<std::size_t>(bytes, 1));
  }

  /// The driver never sees the caller's memory: it may be a mapped file, and pinning those pages is reported to stall
  /// some GPUs. One half of the staging buffer is filled while the device reads the other.
  void upload(void* to, std::span<const std::byte> bytes) override {
    driver_.enter();
    for (std::size_t at = 0; at < bytes.size();) {
      const std::span<const std::byte> piece = bytes.subspan(at, std::min(kStagedBytes - filled_, bytes.size() - at));
      std::byte* place = staging() + (half_ * kStagedBytes) + filled_;
      std::ranges::copy(piece, place);
      filled_ += piece.size();
      if (filled_ == kStagedBytes) {
        wait();
        half_ = 1 - half_;
        filled_ = 0;
      }
      driver_.call(driver_.upload, static_cast<std::byte*>(to) + at, place, piece.size(), stream_.get());
      at += piece.size();
    }
  }

  void download(std::span<std::byte> bytes, const void* from) override {
    driver_.enter();
    if (!bytes.empty()) driver_.call(driver_.download, bytes.data(), from, bytes.size(), stream_.get());
    wait();
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    driver_.enter();
    if (bytes > 0) driver_.call(driver_.copy, to, from, bytes, stream_.get());
  }

  void finish() override { await(stream_.get()); }

  void await(void* stream) override {
    driver_.enter();
    driver_.call(driver_.synchronise, stream);
  }

  [[nodiscard]] void* stream() const override { return stream_.get(); }

  Module load(std::string_view code) override {
    // The driver may read the code for as long as the module lives.
    const auto image = std::make_shared<std::string>(code);
    const Owned module = make(driver_.load_module, driver_.unload_module, image->data());
    return [this, image, module](const Launch& launch, std::vector<void*> buffers) -> Work {
      Handle function = nullptr;
      driver_.call(driver_.find_function, &function, module.get(), launch.kernel.c_str());
      driver_.prepare(function, launch);
      return [this, image, module, function, launch, buffers = std::move(buffers)]() mutable {
        driver_.enter();
        std::vector<void*> arguments;
        arguments.reserve(buffers.size());
        for (void*& buffer : buffers) arguments.push_back(static_cast<void*>(&buffer));
        driver_.start_kernel(function, launch, stream_.get(), arguments.data());
      };
    };
  }

  Work multiply(const Gemm& gemm, std::vector<void*> buffers) override {
    driver_.enter();
    if (!blas_) blas_.emplace(architecture_, stream_.get());
    return [this, gemm, buffers = std::move(buffers)] { blas_->multiply(gemm, buffers); };
  }

  Work record(Work work) override {
    driver_.enter();
    const Owned instance = make(driver_.instantiate, driver_.destroy_instance, capture(work).get(), 0);
    return [this, work = std::move(work), instance] {
      driver_.enter();
      driver_.call(driver_.replay, instance.get(), stream_.get());
    };
  }

  double seconds(const Work& work) override {
    const Owned start = make(driver_.create_event, driver_.destroy_event, kDefaultEvent);
    const Owned end = make(driver_.create_event, driver_.destroy_event, kDefaultEvent);
    driver_.call(driver_.record_event, start.get(), stream_.get());
    work();
    driver_.call(driver_.record_event, end.get(), stream_.get());
    wait();
    float milliseconds = 0;
    driver_.call(driver_.milliseconds, &milliseconds, start.get(), end.get());
    return milliseconds / 1e3;
  }

 private:
  template <class... Parameters>
  Owned make(const LoadedFunction<Handle*, Parameters...>& create, const LoadedFunction<Handle>& destroy,
             std::type_identity_t<Parameters>... arguments) {
    driver_.enter();
    Handle handle = nullptr;
    driver_.call(create, &handle, arguments...);
    return {handle, destroy.unchecked};
  }

  std::byte* staging() {
    if (!staging_) staging_ = make(driver_.allocate_pinned, driver_.release_pinned, 2 * kStagedBytes, kDefaultPinning);
    return static_cast<std::byte*>(staging_.get());
  }

  Owned capture(const Work& work) {
    Handle graph = nullptr;
    driver_.call(driver_.begin_capture, stream_.get(), kRelaxedCapture);
    try {
      work();
    } catch (const Error&) {
      if (driver_.end_capture.unchecked(stream_.get(), &graph) == 0) driver_.destroy_graph.unchecked(graph);
      throw;
    }
    driver_.call(driver_.end_capture, stream_.get(), &graph);
    return {graph, driver_.destroy_graph.unchecked};
  }

  void wait() const { driver_.call(driver_.synchronise, stream_.get()); }

  GpuDriver driver_;
  Architecture architecture_;
  Owned stream_;
  Owned staging_;
  std::size_t half_ = 0;
  std::size_t filled_ = 0;  ///< Of that half.
  std::optional<Blas> blas_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(Platform platform) {
  const std::string failure = fmt::format("no {} device can be used", name(platform));
  try {
    return std::make_unique<GpuDevice>(platform);
  } catch (const NoDevice& error) {
    // A driver also finds nothing when it may not open the device.
    const std::optional<std::string> sign = sign_of_gpu(platform);
    if (sign) throw Error("{}: {}. Yet {}", failure, error.what(), *sign);
    throw NoDevice("{}: {}", failure, error.what());
  } catch (const Error& error) {
    throw Error("{}: {}", failure, error.what());
  }
}

void warn_on_stderr(const std::string& warning) { fmt::print(stderr, "regraft: {}\n", warning); }

std::unique_ptr<Device> open_any_device(int host_wavefront_size, const Warn& warn) {
  for (const Platform platform : {Platform::hip, Platform::cuda}) {
    try {
      return open_gpu(platform);
    } catch (const NoDevice&) {
      continue;
    } catch (const Error& error) {
      warn(error.what());
    }
  }
  return open_host(host_wavefront_size);
}

}  // namespace regraft::rocm
