#include "backends/rocm/runtime/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>

#include "ir/error.hpp"

namespace regraft::rocm {

std::optional<SharedLibrary> SharedLibrary::find(std::span<const char* const> names, const std::string& folder) {
  for (const char* name : names) {
    for (const std::filesystem::path& path : {std::filesystem::path(name), std::filesystem::path(folder) / name}) {
      if (void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE)) {
        SharedLibrary library;
        library.handle_ = {handle, dlclose};
        library.path_ = path;
        return library;
      }
    }
  }
  return std::nullopt;
}

SharedLibrary::SharedLibrary(const std::string& path) : path_(path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW);
  if (handle == nullptr) throw Error("cannot load {}", dlerror());
  handle_ = {handle, dlclose};
}

std::string SharedLibrary::file() const {
  const link_map* loaded = nullptr;
  std::error_code ignored;
  if (dlinfo(handle_.get(), RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) return path_;
  return std::filesystem::canonical(loaded->l_name, ignored);
}

bool SharedLibrary::has(const char* symbol) const { return dlsym(handle_.get(), symbol) != nullptr; }

void* SharedLibrary::address(const std::string& symbol) const {
  void* found = dlsym(handle_.get(), symbol.c_str());
  if (found == nullptr) throw Error("{} has no function {}", path_, symbol);
  return found;
}

std::string rocm_libraries() { return environment("ROCM_PATH", "/opt/rocm") + "/lib"; }
std::string cuda_libraries() { return environment("CUDA_HOME", "/usr/local/cuda") + "/lib64"; }

std::string environment(const char* variable, const std::string& fallback) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace regraft::rocm
