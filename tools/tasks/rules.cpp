#include "tools/tasks/rules.hpp"

#include <ranges>

#include <regraft/engine/plugin.hpp>

namespace regraft::tasks {
namespace {

bool is_all_lossy(const engine::Pipeline& pipeline) {
  const auto is_lossy = [](const engine::Rule& rule) { return rule.entry().fidelity == grammar::Fidelity::lossy; };
  const auto rules = pipeline.phases | std::views::join;
  return std::ranges::any_of(rules, is_lossy) && std::ranges::all_of(rules, is_lossy);
}

std::string_view last_target(const engine::Shelf& shelf, const grammar::Root& file) {
  const grammar::Catalog& catalog = shelf.library.catalog;
  for (const grammar::TargetEntry& target : catalog.targets | std::views::reverse) {
    if (!target.name.empty() && engine::is_own(catalog, target.path)) return target.name;
  }
  throw Error("{}: this file declares no target", file.path.string());
}

}  // namespace

engine::Rulebook rulebook_with(std::span<const std::string> plugins, Format format) {
  engine::Rulebook book = standard_rulebook(format);
  for (const std::string& file : plugins) book.add(engine::load_plugin(file));
  return book;
}

std::shared_ptr<const grammar::Compilation> compile_rules(const engine::Rulebook& book,
                                                          std::span<const grammar::Root> roots,
                                                          const LoadOptions& options) {
  grammar::CompileOptions compiling{.search = {.folders = {options.folders.begin(), options.folders.end()}}};
  for (const std::string& flag : options.warnings) compiling.warnings.apply(flag);
  auto compilation = book.compile(roots, std::move(compiling));
  if (options.review) options.review(*compilation);
  return compilation;
}

std::shared_ptr<const engine::Shelf> load_rules(engine::Rulebook& book, std::span<const grammar::Root> roots,
                                                const LoadOptions& options) {
  return book.add(compile_rules(book, roots, options));
}

RuleSource rule_source(const std::string& word) {
  return word.find_first_of("./") == std::string::npos ? RuleSource(word) : grammar::Root{word};
}

Rules::Rules(std::span<const RuleSource> sources, const LoadOptions& options, Format format,
             const std::optional<RuleSource>& target)
    : book(rulebook_with(options.plugins, format)) {
  if (sources.empty()) pipeline = book.pipeline("default");
  for (const RuleSource& source : sources) {
    const auto* root = std::get_if<grammar::Root>(&source);
    const std::string name = root != nullptr ? root->path.string() : std::get<std::string>(source);
    if (root == nullptr && name == "none") continue;
    const engine::Pipeline part = root != nullptr
                                      ? engine::Rulebook::pipeline_of_file(load_rules(book, {root, 1}, options))
                                      : book.pipeline(name);
    if (is_all_lossy(part)) all_lossy.push_back(name);
    pipeline.then(part);
  }
  const auto* file = target ? std::get_if<grammar::Root>(&*target) : nullptr;
  if (file != nullptr) {
    pipeline.target = book.target(last_target(*load_rules(book, {file, 1}, options), *file));
  } else {
    pipeline.target = target ? book.target(std::get<std::string>(*target)) : book.default_target();
  }
}

}  // namespace regraft::tasks
