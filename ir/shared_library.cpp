#include "ir/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "ir/error.hpp"

namespace regraft {
namespace {

constexpr int kResident = RTLD_LAZY | RTLD_NODELETE;

}  // namespace

SharedLibrary::SharedLibrary(void* handle, std::string path) : path_(std::move(path)) {
  if (handle == nullptr) throw Error("cannot load {}", dlerror());
  handle_ = {handle, dlclose};
}

SharedLibrary::SharedLibrary(const std::string& path) : SharedLibrary(dlopen(path.c_str(), RTLD_NOW), path) {}

SharedLibrary SharedLibrary::resident(const std::string& path) { return {dlopen(path.c_str(), kResident), path}; }

std::optional<SharedLibrary> SharedLibrary::find(std::span<const char* const> names, const std::string& folder) {
  for (const char* name : names) {
    for (const std::filesystem::path& path : {std::filesystem::path(name), std::filesystem::path(folder) / name}) {
      if (void* handle = dlopen(path.c_str(), kResident)) return SharedLibrary(handle, path);
    }
  }
  return std::nullopt;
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

}  // namespace regraft
