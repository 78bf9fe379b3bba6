#include "support/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <span>

#include <regraft/support/error.hpp>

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

std::vector<std::filesystem::path> loaded_libraries() {
  std::vector<std::filesystem::path> files;
  const auto note = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
    static_cast<decltype(files)*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &files);
  return files;
}

std::vector<std::filesystem::path> loader_folders() {
  Dl_info symbol{};
  void* self = nullptr;
  Dl_serinfo size{};
  if (dladdr1(&kResident, &symbol, &self, RTLD_DL_LINKMAP) == 0 || dlinfo(self, RTLD_DI_SERINFOSIZE, &size) != 0)
    return {};
  // The list and its strings follow the header, which must hold their sizes.
  std::vector<Dl_serinfo> room((size.dls_size / sizeof size) + 1, size);
  if (dlinfo(self, RTLD_DI_SERINFO, room.data()) != 0) return {};
  std::vector<std::filesystem::path> folders;
  const Dl_serpath* list = room.front().dls_serpath;
  for (const Dl_serpath& entry : std::span(list, size.dls_cnt)) folders.emplace_back(entry.dls_name);
  return folders;
}

}  // namespace regraft
