// The folders in which a vendor's libraries may be, in the order in which a user expects them to be tried.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <regraft/backends/rocm/architecture.hpp>

namespace regraft::rocm {

struct Place {
  std::filesystem::path folder;
  std::string origin;  ///< What leads there, for people: `ROCM_PATH`, `the system`.
};

/// `ROCM_PATH` or `CUDA_HOME`.
const char* prefix_variable(Platform platform);

/// Those that exist, each once: what the user names, then the machine's own under `root`, then our run path.
std::vector<Place> library_places(Platform platform, const std::filesystem::path& root = "/");

/// What a folder holds, in the order of version numbers. Empty if it cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

}  // namespace regraft::rocm
