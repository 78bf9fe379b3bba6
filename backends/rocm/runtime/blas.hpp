// Matrix products by hipBLAS or cuBLAS.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "backends/rocm/runtime/driver.hpp"
#include <regraft/backends/rocm/program.hpp>

namespace regraft::rocm {

/// As `hipDataType` and `cudaDataType` number it.
int blas_type(ir::ElementType type);

class Blas {
 public:
  /// Why this machine's BLAS cannot multiply on the architecture, or nothing if it can. It needs no GPU.
  static std::optional<std::string> obstacle(const Architecture& architecture);
  static bool is_usable(const Architecture& architecture) { return !obstacle(architecture); }

  /// Its products run on the stream. Throws if there is an obstacle.
  Blas(const Architecture& architecture, Handle stream);

  /// `buffers` hold the left operand, the right one and the result.
  void multiply(const Gemm& gemm, std::span<void* const> buffers) const;

 private:
  Platform platform_;
  std::shared_ptr<void> handle_;
  // The handle, two transpositions and three sizes; then alpha, A, B, beta and C, each matrix with its type, pitch and
  // batch stride; then the batch count, the type to compute in, and the algorithm.
  LoadedFunction<Handle, int, int, int, int, int, const void*, const void*, int, int, long long, const void*, int, int,
                 long long, const void*, void*, int, int, long long, int, int, int>
      gemm_;
};

}  // namespace regraft::rocm
