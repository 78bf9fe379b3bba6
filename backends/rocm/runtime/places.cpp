#include "backends/rocm/runtime/places.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <ranges>
#include <sstream>

#include "backends/rocm/runtime/environment.hpp"
#include "support/shared_library.hpp"

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;

class Places {
 public:
  void add(const fs::path& folder, const char* origin) {
    std::error_code ignored;
    const auto is_same = [&](const Place& place) { return fs::equivalent(place.folder, folder, ignored); };
    if (fs::is_directory(folder, ignored) && std::ranges::none_of(list, is_same)) list.push_back({folder, origin});
  }

  /// The layouts of Debian, of Fedora and CUDA, and of AMD, conda and PyTorch's wheels.
  void add_prefix(const fs::path& prefix, const char* origin) {
    for (const char* folder : {"lib/x86_64-linux-gnu", "lib64", "lib"}) add(prefix / folder, origin);
  }

  std::vector<Place> list;
};

}  // namespace

const char* prefix_variable(Platform platform) { return platform == Platform::hip ? "ROCM_PATH" : "CUDA_HOME"; }

std::vector<Place> library_places(Platform platform, const fs::path& root) {
  constexpr const char* kSystem = "the system";
  Places places;
  const char* variable = prefix_variable(platform);
  if (const std::string prefix = environment(variable); !prefix.empty()) places.add_prefix(prefix, variable);
  std::istringstream listed(environment("LD_LIBRARY_PATH"));
  for (std::string folder; std::getline(listed, folder, ':');) places.add(folder, "LD_LIBRARY_PATH");

  const fs::path usual = root / (platform == Platform::hip ? "opt/rocm" : "usr/local/cuda");
  places.add_prefix(usual, kSystem);
  for (const fs::path& file : entries_of(root / "etc/ld.so.conf.d")) {
    if (file.extension() != ".conf") continue;
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with('/')) places.add(root / fs::path(line).relative_path(), kSystem);
    }
  }
  places.add_prefix(root / "usr", kSystem);
  const std::vector<fs::path> siblings = entries_of(usual.parent_path());
  for (const fs::path& prefix : siblings | std::views::reverse) {
    if (prefix.string().starts_with(usual.string() + '-')) places.add_prefix(prefix, kSystem);
  }

  for (const fs::path& folder : loader_folders()) places.add(folder, "regraft's run path");
  return std::move(places.list);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
    entries.push_back(entry->path());
  std::ranges::sort(
      entries, [](const fs::path& left, const fs::path& right) { return strverscmp(left.c_str(), right.c_str()) < 0; });
  return entries;
}

}  // namespace regraft::rocm
