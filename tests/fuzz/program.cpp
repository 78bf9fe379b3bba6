// A compiled folder's plan: loads it, and runs it on a device that checks every address and launches nothing.
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "backends/rocm/runtime/bytes.hpp"
#include "support/output_file.hpp"
#include "support/temporary_folder.hpp"
#include "tests/fuzz/target.hpp"
#include <regraft/backends/rocm/session.hpp>

namespace regraft::fuzz {
namespace {

/// Its memory is on the heap, where ASan watches it.
class CheckingDevice final : public rocm::Device {
 public:
  explicit CheckingDevice(const std::string& architecture) : architecture_(rocm::Architecture::named(architecture)) {}

  [[nodiscard]] std::string name() const override { return "checker"; }
  [[nodiscard]] rocm::Architecture architecture() const override { return architecture_; }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    if (bytes > 1U << 20U || memory_.size() > 64) throw Error("the device is out of memory");
    return {memory_.emplace_back(std::max<std::size_t>(bytes, 1)).data(), [](void*) {}};
  }
  void upload(void* to, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, inside(to, bytes.size()));
  }
  void download(std::span<std::byte> bytes, const void* from) override {
    std::copy_n(inside(from, bytes.size()), bytes.size(), bytes.begin());
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memmove(inside(to, bytes), inside(from, bytes), bytes);
  }
  void finish() override {}
  void await(void* /*stream*/) override {}
  [[nodiscard]] void* stream() const override { return nullptr; }

  Module load(std::string_view /*code*/) override {
    return [this](const rocm::Launch&, const std::vector<void*>& buffers) {
      for (void* buffer : buffers) inside(buffer, 0);
      return Work([] {});
    };
  }
  Work multiply(const rocm::Gemm& gemm, std::vector<void*> buffers) override {
    require(buffers.size() == 3, "a product has three buffers");
    touch(gemm, gemm.left, gemm.rows, gemm.depth, buffers[0]);
    touch(gemm, gemm.right, gemm.depth, gemm.columns, buffers[1]);
    touch(gemm, gemm.result, gemm.rows, gemm.columns, buffers[2]);
    return [] {};
  }
  Work record(Work work) override { return work; }
  double seconds(const Work& /*work*/) override { return 1; }

 private:
  std::byte* inside(const void* start, std::size_t size) {
    for (std::vector<std::byte>& block : memory_) {
      const std::size_t offset = std::bit_cast<std::uintptr_t>(start) - std::bit_cast<std::uintptr_t>(block.data());
      if (offset <= block.size() && size <= block.size() - offset) return block.data() + offset;
    }
    require(size == 0 && start == nullptr, "an address lies in the program's memory");
    return memory_[0].data();
  }

  /// The corners of a batch of matrices.
  void touch(const rocm::Gemm& gemm, rocm::Matrix matrix, std::int64_t rows, std::int64_t columns, void* buffer) {
    if (matrix.column_major) std::swap(rows, columns);
    const std::int64_t size = ir::info(gemm.type).bits / 8;
    for (const std::int64_t batch : {std::int64_t{0}, gemm.batch - 1}) {
      for (const std::int64_t row : {std::int64_t{0}, rows - 1}) {
        const std::int64_t first = matrix.start + (batch * matrix.batch_stride) + (row * matrix.pitch);
        inside(static_cast<std::byte*>(buffer) + (first * size), columns * size);
      }
    }
  }

  rocm::Architecture architecture_;
  std::vector<std::vector<std::byte>> memory_;
};

constexpr std::string_view kCode = "code";
const std::string kWeights(4096, 'w');

/// With the checksum made right, since the search could never get past it otherwise.
std::string signed_plan(std::string_view input) {
  nlohmann::json plan = nlohmann::json::parse(input, nullptr, false);
  if (!plan.is_object()) return std::string(input);
  plan.erase("checksum");
  plan["checksum"] = rocm::digest(plan.dump() + rocm::digest(kCode) + rocm::digest(kWeights));
  return plan.dump();
}

struct Folder : TemporaryFolder {
  Folder() {
    for (const char* name : {"kernels.hsaco", "kernels.cubin", "kernels.so"}) write_file(path() / name, kCode);
    write_file(path() / "weights.bin", kWeights);
  }
};

}  // namespace

void consume(std::string_view input) {
  static const Folder kFolder;
  write_file(kFolder / "plan.json", signed_plan(input));
  rocm::Program program = rocm::load(kFolder.path());
  // A plan may loop for ever, as a model may.
  for (std::size_t at = 0; at < program.stages.size(); ++at) {
    if (program.stages[at].goes_on != 1 && program.stages[at].otherwise <= at) return;
  }
  CheckingDevice device(program.architecture);
  rocm::Session session(std::move(program), device);

  const std::vector<std::int64_t> sizes(session.program().formulas.size(), static_cast<std::int64_t>(input.size() % 3));
  rocm::Inputs all;
  rocm::Inputs needed;
  for (const rocm::Binding& binding : session.program().inputs) {
    const ir::Extents shape = evaluate(binding.shape, sizes);
    const std::size_t size = ir::byte_count(binding.type, ir::element_count(shape));
    if (size > 1U << 20U) return;
    const ir::Tensor zeros(binding.type, shape, std::vector<std::byte>(size));
    if (!binding.is_fixed || input.size() % 2 == 0) all.emplace(binding.name, zeros);
    if (!binding.has_default) needed.emplace(binding.name, zeros);
  }
  session.run(all);
  session.run(needed);
}

}  // namespace regraft::fuzz
