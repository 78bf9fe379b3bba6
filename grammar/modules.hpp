// Finds, reads and parses rule files and all that they import.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "grammar/diagnostics.hpp"
#include "grammar/syntax.hpp"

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

struct Module {
  const SourceFile* source = nullptr;
  std::string logical_path;  ///< Relative to the folder that it was found in, where there is one.
  std::string name;          ///< The file's stem.
  bool is_root = false;
  syntax::File file;
  std::vector<const Module*> imports;
  /// Itself, last, and all that it imports directly or not.
  std::vector<const Module*> visible;
};

/// Throws an `Error` that names the file.
std::string read_text(const std::filesystem::path& path);

/// Each module comes after those that it imports. Throws if a root cannot be read.
std::deque<Module> load_modules(std::span<const Root> roots, const SearchPath& search, Sources& sources,
                                Diagnostics& diagnostics);

}  // namespace regraft::grammar
