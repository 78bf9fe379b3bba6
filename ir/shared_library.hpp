// Libraries that are bound while the program runs, so that it builds and starts without them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

namespace regraft {

class SharedLibrary {
 public:
  /// Throws with the loader's reason.
  explicit SharedLibrary(const std::string& path);
  /// The same, but never unloaded, because large libraries leave threads and exit handlers behind.
  static SharedLibrary resident(const std::string& path);
  /// The first of the names that loads, each being tried as it is and then in `folder`. It is resident.
  static std::optional<SharedLibrary> find(std::span<const char* const> names, const std::string& folder);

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

}  // namespace regraft
