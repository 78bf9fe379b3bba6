// Turns kernel source into code for an architecture. None of the compilers needs a GPU.
#pragma once

#include <functional>
#include <string>

#include <regraft/backends/rocm/architecture.hpp>

namespace regraft::rocm {

/// The kernels with all that they need before them, as one file for any architecture.
std::string complete_source(std::string_view kernels);

struct Compiler {
  /// Changes with anything but the source that could change the code.
  std::string identity;
  /// Throws with the compiler's messages.
  std::function<std::string(const std::string& source)> compile;
};

/// hipRTC, NVRTC or the host's C++ compiler. Throws if it is not installed or does not load.
Compiler find_compiler(const Architecture& architecture);

}  // namespace regraft::rocm
