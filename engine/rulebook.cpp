#include <regraft/engine/rulebook.hpp>

#include <ranges>
#include <set>
#include <utility>

#include "engine/dialect_loader.hpp"
#include "grammar/compilation.hpp"

namespace regraft::engine {
namespace {

using grammar::Catalog;
using grammar::GroupEntry;
using grammar::SourceEntry;

std::optional<Pipeline> find_in(const std::shared_ptr<const Shelf>& shelf, std::string_view name) {
  const Catalog& catalog = shelf->library.catalog;
  const auto is_it = [&](const auto& entry) { return entry.name == name && is_own(catalog, entry.path); };
  const GroupEntry* file = nullptr;
  for (const GroupEntry& group : catalog.groups | std::views::reverse | std::views::filter(is_it)) {
    if (group.form != GroupEntry::Form::file) return Pipeline::of(shelf, group.rules);
    if (file == nullptr) file = &group;
  }
  if (const auto rule = std::ranges::find_if(catalog.rules, is_it); rule != catalog.rules.end()) {
    return Pipeline{{{{shelf, static_cast<std::uint32_t>(rule - catalog.rules.begin())}}}};
  }
  return file != nullptr ? std::optional(Pipeline::of(shelf, file->rules)) : std::nullopt;
}

bool declares(const std::shared_ptr<const Shelf>& shelf, std::string_view target) {
  const auto& targets = shelf->library.catalog.targets;
  return std::ranges::count(targets, target, &grammar::TargetEntry::name) > 0;
}

void add_claims(Target& target, const std::shared_ptr<const Shelf>& shelf, const grammar::TargetEntry& entry) {
  for (const auto [stance, query] : entry.claims)
    target.claims.push_back({shelf, stance, static_cast<std::uint32_t>(query)});
}

}  // namespace

bool is_own(const Catalog& catalog, std::string_view path) {
  return std::ranges::any_of(catalog.sources,
                             [&](const SourceEntry& source) { return source.is_root && source.path == path; });
}

Pipeline Pipeline::of(const std::shared_ptr<const Shelf>& shelf, std::span<const int> rules) {
  Pipeline pipeline{std::vector<Phase>(1)};
  for (const int rule : rules) {
    if (rule == GroupEntry::kNextPhase) {
      pipeline.phases.emplace_back();
    } else {
      pipeline.phases.back().push_back({shelf, static_cast<std::uint32_t>(rule)});
    }
  }
  return pipeline;
}

Pipeline& Pipeline::then(const Pipeline& other) {
  phases.insert(phases.end(), other.phases.begin(), other.phases.end());
  if (target == nullptr) target = other.target;
  return *this;
}

Pipeline Pipeline::required() const {
  Pipeline copy = *this;
  for (Rule& rule : copy.phases | std::views::join) rule.is_required = true;
  return copy;
}

Rulebook::Rulebook() : loader_(std::make_shared<DialectLoader>()), plugin_(std::make_shared<Plugin>()) {}

void Rulebook::add(const Library& library) { install(library, nullptr); }

void Rulebook::add(const Plugin& plugin) {
  loader_->attach(plugin.operators, *dialects_);
  for (const auto& [name, function] : plugin.externals) plugin_->externals[name] = function;
}

void Rulebook::offer(const Library& library) { offered_.push_back(library.catalog.sources); }

std::shared_ptr<const grammar::Compilation> Rulebook::compile(std::span<const grammar::Root> roots,
                                                              grammar::CompileOptions options) const {
  for (const auto& shelf : shelves_) {
    if (shelf->compilation == nullptr)
      std::ranges::copy(shelf->library.catalog.sources, std::back_inserter(options.search.embedded));
  }
  std::ranges::copy(offered_ | std::views::join, std::back_inserter(options.search.embedded));
  return grammar::compile(roots, options);
}

std::shared_ptr<const Shelf> Rulebook::add(std::shared_ptr<const grammar::Compilation> compilation) {
  compilation->require_success();
  const Library library{compilation->catalog};
  return install(library, std::move(compilation));
}

std::shared_ptr<const Shelf> Rulebook::load(std::span<const grammar::Root> roots, grammar::CompileOptions options,
                                            bool colour) {
  const auto compilation = compile(roots, std::move(options));
  compilation->require_success(colour);
  return add(compilation);
}

Pipeline Rulebook::load_file(const std::filesystem::path& path) {
  return with_default_target(pipeline_of_file(load(std::array{grammar::Root{path}}, {})));
}

Pipeline Rulebook::load_text(std::string text, const std::filesystem::path& path) {
  return with_default_target(pipeline_of_file(load(std::array{grammar::Root{path, std::move(text)}}, {})));
}

// A file comes after all that it imports, and its own group after those that it declares.
Pipeline Rulebook::pipeline_of_file(const std::shared_ptr<const Shelf>& shelf) {
  return Pipeline::of(shelf, shelf->library.catalog.groups.back().rules);
}

Pipeline Rulebook::pipeline(std::string_view name) const {
  std::vector<std::string> known;
  for (const auto& shelf : shelves_ | std::views::reverse) {
    if (std::optional<Pipeline> found = find_in(shelf, name)) return with_default_target(*std::move(found));
    for (const GroupEntry& group : shelf->library.catalog.groups) known.emplace_back(group.name);
    for (const grammar::RuleEntry& rule : shelf->library.catalog.rules) known.emplace_back(rule.name);
  }
  throw Error("there is no rule, set or pipeline `{}`{}", name, grammar::did_you_mean(name, known));
}

std::shared_ptr<const Target> Rulebook::target(std::string_view name) const {
  Target target{std::string(name)};
  bool is_found = name.empty();
  std::vector<std::string> known;
  // A library holds a copy of each file that it imports.
  std::set<std::string_view> files;
  for (const auto& shelf : shelves_) {
    for (const grammar::TargetEntry& entry : shelf->library.catalog.targets) {
      const bool is_new = entry.name.empty() && files.insert(entry.path).second;
      if (is_new || (entry.name.empty() && is_own(shelf->library.catalog, entry.path)))
        add_claims(target, shelf, entry);
    }
  }
  for (const auto& shelf : shelves_ | std::views::reverse) {
    for (const grammar::TargetEntry& entry : shelf->library.catalog.targets | std::views::reverse) {
      if (entry.name.empty()) continue;
      if (entry.name == name && !std::exchange(is_found, true)) add_claims(target, shelf, entry);
      known.emplace_back(entry.name);
    }
  }
  if (!is_found) throw Error("there is no target `{}`{}", name, grammar::did_you_mean(name, known));
  return std::make_shared<const Target>(std::move(target));
}

std::shared_ptr<const Target> Rulebook::default_target() const {
  const bool has_one = std::ranges::any_of(shelves_, [](const auto& shelf) { return declares(shelf, "default"); });
  return target(has_one ? "default" : "");
}

Pipeline Rulebook::with_default_target(Pipeline pipeline) const {
  pipeline.target = default_target();
  return pipeline;
}

ir::Dialect& Rulebook::dialect(std::string_view name) {
  ir::Dialect* found = dialects_->named(name);
  if (found == nullptr) throw Error("there is no dialect `{}`", name);
  return *found;
}

std::shared_ptr<const Shelf> Rulebook::install(const Library& library,
                                               std::shared_ptr<const grammar::Compilation> compilation) {
  auto shelf = std::make_shared<const Shelf>(Shelf{library, std::move(compilation), plugin_});
  loader_->load(shelf, *dialects_);
  return shelves_.emplace_back(std::move(shelf));
}

std::shared_ptr<const Shelf> interpreted(const std::shared_ptr<const Shelf>& shelf) {
  if (shelf->compilation != nullptr) return shelf;
  std::vector<grammar::Root> roots;
  for (const SourceEntry& source : shelf->library.catalog.sources) {
    if (source.is_root) roots.push_back({source.path, {}, &source});
  }
  const auto compilation = grammar::compile(roots, {});
  compilation->require_success();
  return std::make_shared<const Shelf>(Shelf{{compilation->catalog}, compilation, shelf->plugin});
}

}  // namespace regraft::engine
