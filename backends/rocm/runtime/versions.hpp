// What a vendor's library says its version is.
#pragma once

#include <string>

#include "backends/rocm/runtime/installation.hpp"

namespace regraft::rocm {

/// Empty if it has no way to say. hipRTC's number is not that of its release, so it is not asked.
std::string version_of(Platform platform, GpuLibrary library, const SharedLibrary& loaded);

}  // namespace regraft::rocm
