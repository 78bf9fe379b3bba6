#include "grammar/modules.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "grammar/parse.hpp"

namespace regraft::grammar {
namespace {

namespace fs = std::filesystem;

Root embedded(const SourceEntry& source) { return {source.path, {}, &source}; }

/// Several libraries may each carry a copy of one file.
std::pair<fs::path, std::string_view> identity(const Root& root) {
  if (root.embedded != nullptr) return {root.path, root.embedded->text};
  std::error_code error;
  const fs::path canonical = fs::weakly_canonical(fs::absolute(root.path), error);
  return {error ? root.path : canonical, {}};
}

class Loader {
 public:
  Loader(const SearchPath& search, Sources& sources, Diagnostics& diagnostics)
      : search_(search), sources_(sources), diagnostics_(diagnostics) {}

  /// Null while the file is still being loaded.
  Module* load(const Root& root) {
    const auto [entry, is_new] = loaded_.try_emplace(identity(root));
    if (!is_new) return entry->second;

    std::string text = root.embedded != nullptr ? std::string(root.embedded->text)
                       : root.text              ? *root.text
                                                : read_text(root.path);
    if (Module* copy = find_copy(root, text)) return entry->second = copy;
    const SourceFile& source = sources_.add(root.path.string(), std::move(text));
    Module module{&source, logical_path(root), root.path.stem().string(), false, parse(source, diagnostics_)};
    for (const syntax::Name& import : module.file.imports) {
      const Module* imported = root.embedded != nullptr
                                   ? load(embedded(*(root.embedded - root.embedded->imports[module.imports.size()])))
                                   : load_import(root, import);
      if (imported == nullptr) continue;
      module.imports.push_back(imported);
      for (const Module* other : imported->visible) {
        if (std::ranges::count(module.visible, other) == 0) module.visible.push_back(other);
      }
    }
    Module& added = modules_.emplace_back(std::move(module));
    added.visible.push_back(&added);
    if (root.embedded != nullptr) from_libraries_.insert(&added);
    return entry->second = &added;
  }

  std::deque<Module> take() { return std::move(modules_); }

 private:
  /// A file on disk and a library's copy of it are one module.
  Module* find_copy(const Root& root, std::string_view text) {
    const auto found = std::ranges::find_if(modules_, [&](const Module& module) {
      return from_libraries_.contains(&module) == (root.embedded == nullptr) && module.name == root.path.stem() &&
             module.source->text == text;
    });
    return found == modules_.end() ? nullptr : &*found;
  }

  const Module* load_import(const Root& importer, const syntax::Name& import) {
    const std::optional<Root> found = find(importer, import.text);
    if (!found) {
      std::vector<std::string> known;
      for (const SourceEntry& source : search_.embedded) known.emplace_back(source.path);
      diagnostics_.error(import.span, "cannot find `{}`{}", import.text, did_you_mean(import.text, known));
      return nullptr;
    }
    constexpr int kDeepest = 100;
    if (depth_ == kDeepest) {
      diagnostics_.error(import.span, "imports are nested more than {} deep", kDeepest);
      return nullptr;
    }
    ++depth_;
    const Module* imported = load(*found);
    --depth_;
    if (imported == nullptr) diagnostics_.error(import.span, "`{}` imports this file in turn", import.text);
    return imported;
  }

  /// A file never finds itself, so `onnx.rules` of one's own may `use onnx`.
  [[nodiscard]] std::optional<Root> find(const Root& importer, const fs::path& relative) const {
    std::vector on_disk{(importer.path.parent_path() / relative).lexically_normal()};
    for (const fs::path& folder : search_.folders) on_disk.push_back(folder / relative);
    for (const fs::path& path : on_disk) {
      std::error_code ignored;
      if (!fs::is_regular_file(path, ignored) || fs::equivalent(path, importer.path, ignored)) continue;
      const auto unsaved = search_.unsaved.find(fs::weakly_canonical(path, ignored));
      return unsaved != search_.unsaved.end() ? Root{path, unsaved->second} : Root{path};
    }
    const auto source = std::ranges::find(search_.embedded, relative.string(), &SourceEntry::path);
    return source != search_.embedded.end() ? std::optional(embedded(*source)) : std::nullopt;
  }

  [[nodiscard]] std::string logical_path(const Root& root) const {
    for (const fs::path& folder : search_.folders) {
      const fs::path within =
          fs::absolute(root.path).lexically_normal().lexically_relative(fs::absolute(folder).lexically_normal());
      if (root.embedded == nullptr && !within.empty() && *within.begin() != "..") return within.string();
    }
    return root.path.lexically_normal().string();
  }

  const SearchPath& search_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  int depth_ = 0;
  std::deque<Module> modules_;
  std::set<const Module*> from_libraries_;
  std::map<std::pair<fs::path, std::string_view>, Module*> loaded_;
};

}  // namespace

std::string read_text(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("{}: {}", path.string(), std::generic_category().message(errno));
  if (!fs::is_regular_file(path) && !fs::is_fifo(path)) throw Error("{}: not a file", path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

std::deque<Module> load_modules(std::span<const Root> roots, const SearchPath& search, Sources& sources,
                                Diagnostics& diagnostics) {
  Loader loader(search, sources, diagnostics);
  for (const Root& root : roots) loader.load(root)->is_root = true;
  return loader.take();
}

}  // namespace regraft::grammar
