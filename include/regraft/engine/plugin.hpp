// A host's C++, in a form that `regraft test`, `verify`, `opt` and the language server can load.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <regraft/engine/external.hpp>
#include <regraft/ir/dialect.hpp>
#include <regraft/support/error.hpp>

namespace regraft::engine {

/// Hand it to `Rulebook::add`. `regraft verify` calls its functions from several threads at once.
struct Plugin {
  /// Each that is set takes the place of what the declaration says, in every version of the operator.
  struct Functions {
    ir::Infer infer;
    ir::Evaluate evaluate;
  };
  using Operators = std::map<std::string, Functions, std::less<>>;

  /// For `extern fn`, by name. Those of `Options::externals` come first.
  std::map<std::string, External, std::less<>> externals;
  Operators operators;  ///< By `dialect.Name`.
};

/// Runs the `REGRAFT_PLUGIN` of a shared library, which stays loaded. Throws if it has none, or if it was built for
/// another version of regraft.
Plugin load_plugin(const std::filesystem::path& path);

}  // namespace regraft::engine

/// Defines the function that fills in a shared library's plug-in:
///
///     REGRAFT_PLUGIN(plugin) {
///       plugin.externals["word_size"] = engine::external([](const ir::Graph&) -> engine::Int { return 32; });
///     }
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a parameter's name
#define REGRAFT_PLUGIN(name)                                                                                        \
  extern "C" [[gnu::visibility("default")]] const char* regraft_plugin_version() { return REGRAFT_ENGINE_VERSION; } \
  extern "C" [[gnu::visibility("default")]] void regraft_plugin(::regraft::engine::Plugin& name)
// NOLINTEND(bugprone-macro-parentheses)
