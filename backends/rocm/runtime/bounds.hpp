// Checks a plan that was read from disk. A checksum shows only that it is as it was written.
#pragma once

#include "backends/rocm/program.hpp"

namespace regraft::rocm {

/// Throws if a copy or a product would leave the program's memory, or if an input lacks the weight that it claims.
/// What the kernels do with their buffers cannot be checked.
void check_bounds(const Program& program);

}  // namespace regraft::rocm
