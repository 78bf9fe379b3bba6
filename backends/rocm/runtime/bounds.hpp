// Whether a plan keeps within its memory and its own tables. A checksum shows only that a plan is as it was written.
#pragma once

#include <span>

#include <regraft/backends/rocm/program.hpp>

namespace regraft::rocm {

/// Throws unless all that can be checked without the sizes is sound. What kernels do with their arguments is not.
void check_bounds(const Program& program);

/// Throws unless a product that is not empty stays within so many bytes of each of its three arguments.
void check_product(const Gemm& gemm, std::span<const std::uint64_t> room);

}  // namespace regraft::rocm
