// What to compile, and how. `Rulebook::load` takes these.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <regraft/grammar/catalog.hpp>
#include <regraft/grammar/diagnostics.hpp>
#include <regraft/support/error.hpp>

namespace regraft::grammar {

/// Where `use` looks after the importing file's own folder.
struct SearchPath {
  std::vector<std::filesystem::path> folders;
  std::vector<SourceEntry> embedded;  ///< The sources that compiled libraries carry.
  /// What an editor holds but has not saved, by canonical path.
  std::map<std::filesystem::path, std::string> unsaved;
};

/// A file to compile.
struct Root {
  std::filesystem::path path;
  std::optional<std::string> text;        ///< If it is not to be read from `path`.
  const SourceEntry* embedded = nullptr;  ///< Its place in a library's sources, if it comes from there.
};

/// Its message is whole diagnostics, each with its own place.
class CompileError : public Error {
 public:
  explicit CompileError(const std::string& diagnostics) : Error(diagnostics) {}
};

struct CompileOptions {
  SearchPath search;
  WarningOptions warnings;
  bool find_symbols = false;
};

}  // namespace regraft::grammar
