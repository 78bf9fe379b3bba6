// A private temporary folder, removed with all that it holds.
#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "backends/rocm/runtime/shared_library.hpp"
#include "ir/error.hpp"

namespace regraft::rocm {

class ScratchFolder {
 public:
  ScratchFolder() {
    const std::string parent = environment("TMPDIR", "/tmp");
    std::string pattern = parent + "/regraft-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      throw Error("cannot make a folder in {}: {}", parent, std::generic_category().message(errno));
    }
    path_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace regraft::rocm
