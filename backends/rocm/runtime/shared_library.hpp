// Libraries that are bound while the program runs, so that building it needs none of them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

namespace regraft::rocm {

class SharedLibrary {
 public:
  /// The first of the names that loads, each being tried as it is and then in `folder`. It is never unloaded, because
  /// vendors' libraries leave threads and exit handlers behind.
  static std::optional<SharedLibrary> find(std::span<const char* const> names, const std::string& folder);
  /// Throws with the loader's reason.
  explicit SharedLibrary(const std::string& path);

  /// With links resolved, so that its name holds its full version.
  [[nodiscard]] std::string file() const;
  [[nodiscard]] bool has(const char* symbol) const;
  /// Throws if there is no such symbol.
  template <class Function>
  void bind(Function*& function, const std::string& symbol) const {
    function = reinterpret_cast<Function*>(address(symbol));
  }

 private:
  SharedLibrary() = default;
  [[nodiscard]] void* address(const std::string& symbol) const;

  std::shared_ptr<void> handle_;
  std::string path_;
};

/// Where a vendor installs its libraries: under `$ROCM_PATH` or `$CUDA_HOME`, or in the usual place.
std::string rocm_libraries();
std::string cuda_libraries();

/// The variable's value, or `fallback` if it is unset or empty.
std::string environment(const char* variable, const std::string& fallback = {});

}  // namespace regraft::rocm
