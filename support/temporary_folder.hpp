// A private temporary folder, removed with all that it holds.
#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <regraft/support/error.hpp>

namespace regraft {

class TemporaryFolder {
 public:
  TemporaryFolder() {
    const std::string parent = std::filesystem::temp_directory_path();
    std::string pattern = parent + "/regraft-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      throw Error("cannot make a folder in {}: {}", parent, std::generic_category().message(errno));
    }
    path_ = pattern;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace regraft
