// An open rule file, and what the compiler makes of it.
#pragma once

#include <filesystem>
#include <memory>

#include "grammar/compilation.hpp"

namespace regraft::lsp {

/// As the protocol counts: from 0, and in UTF-16 code units.
struct Position {
  int line = 0;
  int character = 0;
};

class Document {
 public:
  /// Compiles the text, and if that works runs its tests.
  Document(const std::filesystem::path& path, std::string text, const grammar::SearchPath& search,
           std::span<const std::string> plugins);

  [[nodiscard]] const grammar::Compilation& compilation() const { return *compilation_; }
  [[nodiscard]] const grammar::Module& module() const { return compilation_->modules.back(); }
  /// The compiler's, and one for each failing test. Those of an imported file stand at the top of this one.
  [[nodiscard]] const std::vector<grammar::Diagnostic>& diagnostics() const { return diagnostics_; }

  [[nodiscard]] std::uint32_t offset_of(Position position) const;
  /// In whichever file has the offset.
  [[nodiscard]] Position position_of(std::uint32_t offset) const;

  /// What could stand at an offset. It reads tokens, so it works in a declaration that does not parse yet.
  [[nodiscard]] std::vector<grammar::Symbol> completions(std::uint32_t offset) const;

 private:
  std::shared_ptr<const grammar::Compilation> compilation_;
  std::vector<grammar::Diagnostic> diagnostics_;
};

}  // namespace regraft::lsp
