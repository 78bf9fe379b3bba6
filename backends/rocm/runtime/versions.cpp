#include "backends/rocm/runtime/versions.hpp"

#include <fmt/format.h>

#include <array>

#include "backends/rocm/runtime/driver.hpp"

namespace regraft::rocm {
namespace {

template <class... Parameters>
void ask(const SharedLibrary& library, const char* symbol, Parameters... arguments) {
  LoadedFunction<Parameters...> function;
  function.bind(library, symbol);
  function.call(arguments...);
}

std::string rocm_version(GpuLibrary library, const SharedLibrary& loaded) {
  if (library == GpuLibrary::driver) {
    int number = 0;
    ask(loaded, "hipRuntimeGetVersion", &number);
    return fmt::format("{}.{}.{}", number / 10'000'000, number / 100'000 % 100, number % 100'000);
  }
  if (library == GpuLibrary::comgr) {
    void (*version)(std::size_t*, std::size_t*) = nullptr;
    std::size_t major = 0;
    std::size_t minor = 0;
    loaded.bind(version, "amd_comgr_get_version");
    version(&major, &minor);
    return fmt::format("{}.{}", major, minor);
  }
  if (library != GpuLibrary::rocblas) return "";
  std::array<char, 256> text{};
  ask(loaded, "rocblas_get_version_string", text.data(), text.size() - 1);
  // The last part names a commit, and Debian leaves it empty.
  const std::string version = text.data();
  return version.substr(0, version.find_last_not_of('.') + 1);
}

std::string cuda_version(GpuLibrary library, const SharedLibrary& loaded) {
  int major = 0;
  int minor = 0;
  if (library == GpuLibrary::driver) {
    int number = 0;
    ask(loaded, "cuDriverGetVersion", &number);
    major = number / 1000;
    minor = number % 1000 / 10;
  } else if (library == GpuLibrary::compiler) {
    ask(loaded, "nvrtcVersion", &major, &minor);
  } else {
    ask(loaded, "cublasGetProperty", 0, &major);
    ask(loaded, "cublasGetProperty", 1, &minor);
  }
  return fmt::format("{}.{}", major, minor);
}

}  // namespace

std::string version_of(Platform platform, GpuLibrary library, const SharedLibrary& loaded) try {
  return platform == Platform::hip ? rocm_version(library, loaded) : cuda_version(library, loaded);
} catch (const Error&) {
  return "";
}

}  // namespace regraft::rocm
