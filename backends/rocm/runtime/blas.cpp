#include "backends/rocm/runtime/blas.hpp"

#include <array>

#include "backends/rocm/runtime/installation.hpp"
#include "backends/rocm/runtime/rocblas_kernels.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

using ir::ElementType;

struct Vendor {
  const char* name;
  const char* create;
  const char* destroy;
  const char* set_stream;
  const char* gemm;
  int plain;
  int transposed;
  int compute_f32;
  int compute_f64;
  int default_algorithm;
};

// clang-format off
constexpr Vendor kHipblas{"hipBLAS",
                          "hipblasCreate", "hipblasDestroy", "hipblasSetStream", "hipblasGemmStridedBatchedEx",
                          111, 112, 2, 7, 160};
constexpr Vendor kCublas{"cuBLAS",
                         "cublasCreate_v2", "cublasDestroy_v2", "cublasSetStream_v2", "cublasGemmStridedBatchedEx",
                         0, 1, 68, 70, -1};
// clang-format on

/// In ROCm 6 this is the function that takes `hipDataType`, and the one with the plain name takes older enumerations.
/// ROCm 7 gave it the plain name.
constexpr const char* kGemmOfRocm6 = "hipblasGemmStridedBatchedEx_v2";

const Vendor& vendor_of(Platform platform) { return platform == Platform::hip ? kHipblas : kCublas; }

SharedLibrary open_library(const Architecture& architecture) {
  if (architecture.platform == Platform::host) throw Error("the host only emulates a BLAS");
  const Installation installation = Installation::find(architecture.platform);
  if (architecture.platform == Platform::hip && installation.has(GpuLibrary::blas))
    require_rocblas_kernels(installation.file(GpuLibrary::rocblas), architecture.name);
  return installation.open(GpuLibrary::blas);
}

}  // namespace

int blas_type(ElementType type) {
  switch (type) {
    case ElementType::f32: return 0;
    case ElementType::f64: return 1;
    case ElementType::f16: return 2;
    case ElementType::bf16: return 14;
    default: throw Error("a BLAS cannot multiply matrices of {}", name(type));
  }
}

std::optional<std::string> Blas::obstacle(const Architecture& architecture) try {
  open_library(architecture);
  return std::nullopt;
} catch (const Error& error) {
  return error.what();
}

Blas::Blas(const Architecture& architecture, Handle stream) : platform_(architecture.platform) {
  const Vendor& vendor = vendor_of(platform_);
  if (const std::optional<std::string> reason = obstacle(architecture))
    throw Error("the program was compiled to use {}, but {}. Compile it with `--blas off`", vendor.name, *reason);
  const SharedLibrary library = open_library(architecture);
  LoadedFunction<Handle*> create;
  LoadedFunction<Handle> destroy;
  LoadedFunction<Handle, Handle> set_stream;
  create.bind(library, vendor.create);
  destroy.bind(library, vendor.destroy);
  set_stream.bind(library, vendor.set_stream);
  gemm_.bind(library, library.has(kGemmOfRocm6) ? kGemmOfRocm6 : vendor.gemm);
  Handle handle = nullptr;
  create.call(&handle);
  handle_ = {handle, destroy.unchecked};
  set_stream.call(handle, stream);
  if (platform_ == Platform::cuda) {
    // Otherwise cuBLAS may add up partial sums in the type of the result.
    constexpr int kDisallowReducedPrecisionReduction = 16;
    LoadedFunction<Handle, int> set_math_mode;
    set_math_mode.bind(library, "cublasSetMathMode");
    set_math_mode.call(handle, kDisallowReducedPrecisionReduction);
  }
}

void Blas::multiply(const Gemm& gemm, std::span<void* const> buffers) const {
  const Vendor& vendor = vendor_of(platform_);
  const int type = blas_type(gemm.type);
  const bool is_double = gemm.type == ElementType::f64;
  const std::array<float, 2> factors{gemm.scale, 0};
  const std::array<double, 2> double_factors{gemm.scale, 0};
  const auto factor = [&](std::size_t at) -> const void* {
    return is_double ? static_cast<const void*>(&double_factors[at]) : &factors[at];
  };
  const auto start = [&](std::size_t at, const Matrix& matrix) {
    return static_cast<std::byte*>(buffers[at]) + ir::byte_count(gemm.type, matrix.start);
  };
  const auto form = [&](const Matrix& matrix) { return matrix.column_major ? vendor.transposed : vendor.plain; };
  // A BLAS reads a row-major matrix as its transpose, so it is asked for the transposed result: right' times left'.
  const auto& [left, right, result] = std::tie(gemm.left, gemm.right, gemm.result);
  // clang-format off
  gemm_.call(handle_.get(), form(right), form(left), gemm.columns, gemm.rows, gemm.depth, factor(0),
       start(1, right), type, right.pitch, right.batch_stride,
       start(0, left), type, left.pitch, left.batch_stride, factor(1),
       start(2, result), type, result.pitch, result.batch_stride,
       gemm.batch, is_double ? vendor.compute_f64 : vendor.compute_f32, vendor.default_algorithm);
  // clang-format on
}

}  // namespace regraft::rocm
