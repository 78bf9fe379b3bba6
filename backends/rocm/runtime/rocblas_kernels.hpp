// Whether rocBLAS has kernels for a GPU. It cannot be asked: it aborts the process when it has none.
#pragma once

#include <filesystem>
#include <string_view>

namespace regraft::rocm {

/// Looks where the rocBLAS in `library` would. Throws, naming the architectures that it does have.
void require_rocblas_kernels(const std::filesystem::path& library, std::string_view architecture);

}  // namespace regraft::rocm
