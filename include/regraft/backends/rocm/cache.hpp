// Compiled code and the verdicts of tuning, kept on disk for later runs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace regraft::rocm {

struct Compiler;

/// `$REGRAFT_CACHE`, or else `regraft/kernels` in the user's cache folder.
std::filesystem::path default_cache_folder();

/// Any number of processes may share the folder. An entry that is damaged is replaced, and one that cannot be written
/// is done without.
struct Cache {
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void keep(const std::string& key, const std::string& contents) const;
  /// Compiles, unless the folder has the code already.
  [[nodiscard]] std::string compile(const Compiler& compiler, const std::string& source) const;

  std::filesystem::path folder = default_cache_folder();
  /// Past this, the entries that have gone unused longest are removed. Other files are left alone.
  std::uintmax_t most_bytes = std::uintmax_t{256} << 20U;
};

}  // namespace regraft::rocm
