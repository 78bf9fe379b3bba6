// Finds, reads and parses rule files and all that they import.
#pragma once

#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "grammar/syntax.hpp"
#include <regraft/grammar/compile.hpp>

namespace regraft::grammar {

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
