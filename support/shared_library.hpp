// Libraries that are bound while the program runs, so that it builds and starts without them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace regraft {

class SharedLibrary {
 public:
  /// Throws with the loader's reason.
  explicit SharedLibrary(const std::string& path);
  /// The same, but never unloaded, because large libraries leave threads and exit handlers behind.
  static SharedLibrary resident(const std::string& path);

  /// With links resolved, so that its name holds its full version.
  [[nodiscard]] std::string file() const;
  [[nodiscard]] bool has(const char* symbol) const;
  /// Throws if there is no such symbol.
  template <class Function>
  void bind(Function*& function, const std::string& symbol) const {
    function = reinterpret_cast<Function*>(address(symbol));
  }

 private:
  SharedLibrary(void* handle, std::string path);
  [[nodiscard]] void* address(const std::string& symbol) const;

  std::shared_ptr<void> handle_;
  std::string path_;
};

/// The libraries that the process has now, by the paths that they were loaded from.
std::vector<std::filesystem::path> loaded_libraries();
/// Where the loader looks for a library that this code names: run paths, `LD_LIBRARY_PATH` and its built-in folders.
std::vector<std::filesystem::path> loader_folders();

}  // namespace regraft
