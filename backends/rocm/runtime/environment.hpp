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

}  // namespace regraft::rocm
