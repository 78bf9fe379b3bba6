// What the backend reads from environment variables.
#pragma once

#include <cstdlib>
#include <string>

namespace regraft::rocm {

/// The variable's value, or `fallback` if it is unset or empty.
inline std::string environment(const char* variable, const std::string& fallback = {}) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : fallback;
}

/// Where a vendor installs its libraries: under `$ROCM_PATH` or `$CUDA_HOME`, or in the usual place.
inline std::string rocm_libraries() { return environment("ROCM_PATH", "/opt/rocm") + "/lib"; }
inline std::string cuda_libraries() { return environment("CUDA_HOME", "/usr/local/cuda") + "/lib64"; }

}  // namespace regraft::rocm
