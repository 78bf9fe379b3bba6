// A folder that lasts as long as one test.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "support/temporary_folder.hpp"

namespace regraft {

class ScratchFolder : public TemporaryFolder {
 public:
  /// All that it holds, at any depth.
  [[nodiscard]] std::set<std::string> contents() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path())) {
      names.insert(entry.path().lexically_relative(path()));
    }
    return names;
  }
};

}  // namespace regraft
