#include <regraft/engine/plugin.hpp>

#include "support/shared_library.hpp"
#include <regraft/engine/rewrite.hpp>
#include <regraft/support/error.hpp>

namespace regraft::engine {

Plugin load_plugin(const std::filesystem::path& path) {
  // Without a slash, the loader would search its own folders for the name.
  const SharedLibrary library = SharedLibrary::resident(absolute(path));
  if (!library.has("regraft_plugin")) throw Error("{}: this library has no REGRAFT_PLUGIN", path.string());
  const char* (*version)() = nullptr;
  library.bind(version, "regraft_plugin_version");
  if (version() != std::string_view(REGRAFT_ENGINE_VERSION))
    throw Error("{}: this was built for regraft {}, not {}", path.string(), version(), REGRAFT_ENGINE_VERSION);
  void (*fill)(Plugin&) = nullptr;
  library.bind(fill, "regraft_plugin");
  Plugin plugin;
  fill(plugin);
  return plugin;
}

const External* find_external(const RuleUnit& unit, const Options& options, std::string_view name) {
  if (const auto given = options.externals.find(name); given != options.externals.end()) return &given->second;
  if (unit.plugin == nullptr) return nullptr;
  const auto found = unit.plugin->externals.find(name);
  return found == unit.plugin->externals.end() ? nullptr : &found->second;
}

}  // namespace regraft::engine
