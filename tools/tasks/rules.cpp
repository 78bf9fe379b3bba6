#include "tools/tasks/rules.hpp"

#include <ranges>

#include <regraft/engine/plugin.hpp>

namespace regraft::tasks {
namespace {

/// Whether its first phase has only lossy rules. Any later ones clean up after those.
bool needs_lossy(const engine::Pipeline& pipeline) {
  const auto is_lossy = [](const engine::Rule& rule) { return rule.entry().fidelity == grammar::Fidelity::lossy; };
  auto rules = pipeline.phases | std::views::take(1) | std::views::join;
  return std::ranges::any_of(rules, is_lossy) && std::ranges::all_of(rules, is_lossy);
}

bool is_member(const engine::Rule& rule, std::string_view group) {
  return std::ranges::any_of(rule.unit->library.catalog.groups, [&](const grammar::GroupEntry& entry) {
    return entry.name == group && std::ranges::count(entry.rules, static_cast<int>(rule.index)) > 0;
  });
}

std::string_view last_target(const engine::RuleUnit& unit, const grammar::Root& file) {
  const grammar::Catalog& catalog = unit.library.catalog;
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

std::shared_ptr<const engine::RuleUnit> load_rules(engine::Rulebook& book, std::span<const grammar::Root> roots,
                                                   const LoadOptions& options) {
  return book.add(compile_rules(book, roots, options));
}

RuleSource rule_source(const std::string& word) {
  return word.find_first_of("./") == std::string::npos ? RuleSource(word) : grammar::Root{word};
}

Rules::Rules(std::span<const RuleSource> sources, const LoadOptions& options, Format format,
             const std::optional<RuleSource>& target)
    : book(rulebook_with(options.plugins, format)) {
  // A file may declare a `default` of its own, and the target, which one of them may declare, may name another.
  engine::Pipeline usual = book.pipeline("default");
  std::vector<std::optional<engine::Pipeline>> parts(std::max<std::size_t>(sources.size(), 1));
  for (std::size_t at = 0; at < sources.size(); ++at) {
    const auto* root = std::get_if<grammar::Root>(&sources[at]);
    const std::string name = root != nullptr ? root->path.string() : std::get<std::string>(sources[at]);
    if (root == nullptr && name == "default") continue;
    const engine::Pipeline& part =
        parts[at].emplace(root != nullptr  ? engine::Rulebook::pipeline_of_file(load_rules(book, {root, 1}, options))
                          : name == "none" ? engine::Pipeline{}
                                           : book.pipeline(name));
    if (needs_lossy(part)) all_lossy.push_back(name);
  }
  const auto* file = target ? std::get_if<grammar::Root>(&*target) : nullptr;
  if (file != nullptr) {
    pipeline.target = book.target(last_target(*load_rules(book, {file, 1}, options), *file));
  } else {
    pipeline.target = target ? book.target(std::get<std::string>(*target)) : book.default_target();
  }
  if (format == Format::onnx && !pipeline.target->pipeline.empty()) usual = book.pipeline(pipeline.target->pipeline);
  for (const std::optional<engine::Pipeline>& part : parts) pipeline.then(part ? *part : usual);
}

std::vector<std::string> Rules::rules_of(std::span<const std::string> names) const {
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const std::size_t before = found.size();
    auto all = pipeline.phases | std::views::join;
    if (std::ranges::none_of(all, [&](const engine::Rule& rule) { return rule.entry().name == name; })) {
      for (const engine::Rule& rule : all) {
        if (is_member(rule, name)) found.emplace_back(rule.entry().name);
      }
    }
    if (found.size() == before) found.push_back(name);
  }
  return found;
}

}  // namespace regraft::tasks
