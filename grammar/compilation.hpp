// All that the front end makes of some rule files.
#pragma once

#include "grammar/modules.hpp"
#include "grammar/plan.hpp"
#include "grammar/symbols.hpp"

namespace regraft::grammar {

/// Its parts refer to each other, so it stays where it was made.
struct Compilation {
  Sources sources;
  Diagnostics diagnostics;
  std::deque<Module> modules;
  Symbols symbols;
  /// These two are complete only if there are no errors.
  plan::Program program;
  Catalog catalog;
  ir::Arena catalog_storage;

  /// Throws a `CompileError` if any diagnostic is an error.
  void require_success(bool colour = false) const;
};

/// Throws only if a root cannot be read. Mistakes in the text are in `diagnostics`.
std::shared_ptr<const Compilation> compile(std::span<const Root> roots, const CompileOptions& options);

/// The declarations of the built-in functions.
std::string_view prelude_text();

}  // namespace regraft::grammar
