// The host as a device: kernels are a shared library, and their threads are emulated.
#include <chrono>
#include <cstring>

#include "backends/rocm/runtime/emulator.hpp"
#include "ir/scalar/cast.hpp"
#include "ir/visit.hpp"
#include "support/output_file.hpp"
#include "support/shared_library.hpp"
#include "support/temporary_folder.hpp"
#include <regraft/backends/rocm/device.hpp>

namespace regraft::rocm {
namespace {

/// Lets a plan that was made for a BLAS be checked where there is none.
template <class T>
void emulate_blas(const Gemm& gemm, const std::vector<void*>& buffers) {
  for (std::int64_t at = 0; at < gemm.batch * gemm.rows * gemm.columns; ++at) {
    const auto element = [&](std::size_t buffer, const Matrix& matrix, std::int64_t row, std::int64_t column) -> T& {
      const std::int64_t start = matrix.start + (at / (gemm.rows * gemm.columns) * matrix.batch_stride);
      const std::int64_t offset = matrix.column_major ? (column * matrix.pitch) + row : (row * matrix.pitch) + column;
      return static_cast<T*>(buffers[buffer])[start + offset];
    };
    const std::int64_t row = at / gemm.columns % gemm.rows;
    const std::int64_t column = at % gemm.columns;
    decltype(ir::widen(T{})) total = 0;
    for (std::int64_t k = 0; k < gemm.depth; ++k) {
      total += ir::widen(element(0, gemm.left, row, k)) * ir::widen(element(1, gemm.right, k, column));
    }
    element(2, gemm.result, row, column) = scalar::cast<T>(total * gemm.scale);
  }
}

class HostDevice final : public Device {
 public:
  explicit HostDevice(int wavefront_size) : wavefront_size_(wavefront_size), emulator_(wavefront_size) {}

  [[nodiscard]] std::string name() const override {
    return "the host, emulating wavefronts of " + std::to_string(wavefront_size_);
  }
  [[nodiscard]] Architecture architecture() const override { return Architecture::named("host"); }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    void* memory = std::malloc(std::max<std::size_t>(bytes, 1));
    if (memory == nullptr) throw Error("the host has no room for {} bytes", bytes);
    return {memory, std::free};
  }

  void upload(void* to, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, static_cast<std::byte*>(to));
  }
  void download(std::span<std::byte> bytes, const void* from) override {
    std::copy_n(static_cast<const std::byte*>(from), bytes.size(), bytes.begin());
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    download({static_cast<std::byte*>(to), bytes}, from);
  }
  void finish() override {}
  void await(void* /*stream*/) override {}
  [[nodiscard]] void* stream() const override { return nullptr; }

  Module load(std::string_view code) override {
    // A copy of its own, since a kernel's shared memory is a static variable.
    const TemporaryFolder folder;
    write_file(folder / "kernels.so", code);
    const SharedLibrary library(folder / "kernels.so");
    return [this, library](const Launch& launch, std::vector<void*> buffers) -> Work {
      HostEntry entry = nullptr;
      library.bind(entry, launch.kernel + "_entry");
      return [this, library, entry, launch, buffers = std::move(buffers)] {
        emulator_.run(entry, buffers.data(), launch.blocks, launch.threads);
      };
    };
  }

  Work multiply(const Gemm& gemm, std::vector<void*> buffers) override {
    return [gemm, buffers = std::move(buffers)] {
      ir::visit(gemm.type, [&]<class T>
                  requires(scalar::kFloat<T> || (ir::NarrowFloat<T> && sizeof(T) == 2))
                () { emulate_blas<T>(gemm, buffers); });
    };
  }

  Work record(Work work) override { return work; }

  double seconds(const Work& work) override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  int wavefront_size_;
  Emulator emulator_;
};

}  // namespace

std::unique_ptr<Device> open_host(int wavefront_size) {
  if (wavefront_size != 32 && wavefront_size != 64)
    throw Error("a wavefront has 32 or 64 threads, not {}", wavefront_size);
  return std::make_unique<HostDevice>(wavefront_size);
}

}  // namespace regraft::rocm
