// NumPy's file format for one array.
#pragma once

#include <filesystem>

#include <regraft/ir/tensor.hpp>

namespace regraft::tools {

/// The format has no names for bf16 and fp8, so raw elements of the right size are taken to be of the `expected` type.
ir::Tensor read_npy(const std::filesystem::path& path, ir::ElementType expected);

}  // namespace regraft::tools
