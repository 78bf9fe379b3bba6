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

std::optional<Pipeline> find_in(const std::shared_ptr<const RuleUnit>& unit, std::string_view name) {
  const Catalog& catalog = unit->library.catalog;
  const auto is_it = [&](const auto& entry) { return entry.name == name && is_own(catalog, entry.path); };
  const GroupEntry* file = nullptr;
  for (const GroupEntry& group : catalog.groups | std::views::reverse | std::views::filter(is_it)) {
    if (group.form != GroupEntry::Form::file) return Pipeline::of(unit, group.rules);
    if (file == nullptr) file = &group;
  }
  if (const auto rule = std::ranges::find_if(catalog.rules, is_it); rule != catalog.rules.end()) {
    return Pipeline{{{{unit, static_cast<std::uint32_t>(rule - catalog.rules.begin())}}}};
  }
  return file != nullptr ? std::optional(Pipeline::of(unit, file->rules)) : std::nullopt;
}

bool declares(const std::shared_ptr<const RuleUnit>& unit, std::string_view target) {
  const auto& targets = unit->library.catalog.targets;
  return std::ranges::count(targets, target, &grammar::TargetEntry::name) > 0;
}

void add_claims(Target& target, const std::shared_ptr<const RuleUnit>& unit, const grammar::TargetEntry& entry) {
  for (const auto [stance, query] : entry.claims)
    target.claims.push_back({unit, stance, static_cast<std::uint32_t>(query)});
}

}  // namespace

bool is_own(const Catalog& catalog, std::string_view path) {
  return std::ranges::any_of(catalog.sources,
                             [&](const SourceEntry& source) { return source.is_root && source.path == path; });
}

Pipeline Pipeline::of(const std::shared_ptr<const RuleUnit>& unit, std::span<const int> rules) {
  Pipeline pipeline{std::vector<Phase>(1)};
  for (const int rule : rules) {
    if (rule == GroupEntry::kNextPhase) {
      pipeline.phases.emplace_back();
    } else {
      pipeline.phases.back().push_back({unit, static_cast<std::uint32_t>(rule)});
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
  for (const auto& unit : libraries_) {
    if (unit->compilation == nullptr)
      std::ranges::copy(unit->library.catalog.sources, std::back_inserter(options.search.embedded));
  }
  std::ranges::copy(offered_ | std::views::join, std::back_inserter(options.search.embedded));
  return grammar::compile(roots, options);
}

std::shared_ptr<const RuleUnit> Rulebook::add(std::shared_ptr<const grammar::Compilation> compilation) {
  compilation->require_success();
  const Library library{compilation->catalog};
  return install(library, std::move(compilation));
}

std::shared_ptr<const RuleUnit> Rulebook::load(std::span<const grammar::Root> roots, grammar::CompileOptions options,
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
Pipeline Rulebook::pipeline_of_file(const std::shared_ptr<const RuleUnit>& unit) {
  return Pipeline::of(unit, unit->library.catalog.groups.back().rules);
}

Pipeline Rulebook::pipeline(std::string_view name) const {
  std::vector<std::string> known;
  for (const auto& unit : libraries_ | std::views::reverse) {
    if (std::optional<Pipeline> found = find_in(unit, name)) return with_default_target(*std::move(found));
    for (const GroupEntry& group : unit->library.catalog.groups) known.emplace_back(group.name);
    for (const grammar::RuleEntry& rule : unit->library.catalog.rules) known.emplace_back(rule.name);
  }
  throw Error("there is no rule, set or pipeline `{}`{}", name, grammar::did_you_mean(name, known));
}

std::shared_ptr<const Target> Rulebook::target(std::string_view name) const {
  Target target{std::string(name)};
  bool is_found = name.empty();
  std::vector<std::string> known;
  // A library holds a copy of each file that it imports.
  std::set<std::string_view> files;
  for (const auto& unit : libraries_) {
    for (const grammar::TargetEntry& entry : unit->library.catalog.targets) {
      const bool is_new = entry.name.empty() && files.insert(entry.path).second;
      if (is_new || (entry.name.empty() && is_own(unit->library.catalog, entry.path))) add_claims(target, unit, entry);
    }
  }
  for (const auto& unit : libraries_ | std::views::reverse) {
    for (const grammar::TargetEntry& entry : unit->library.catalog.targets | std::views::reverse) {
      if (entry.name.empty()) continue;
      known.emplace_back(entry.name);
      if (entry.name != name || std::exchange(is_found, true)) continue;
      add_claims(target, unit, entry);
      target.pipeline = entry.pipeline;
      target.opset = entry.opset;
    }
  }
  if (!is_found) throw Error("there is no target `{}`{}", name, grammar::did_you_mean(name, known));
  return std::make_shared<const Target>(std::move(target));
}

std::shared_ptr<const Target> Rulebook::default_target() const {
  const bool has_one = std::ranges::any_of(libraries_, [](const auto& unit) { return declares(unit, "default"); });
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

std::shared_ptr<const RuleUnit> Rulebook::install(const Library& library,
                                                  std::shared_ptr<const grammar::Compilation> compilation) {
  auto unit = std::make_shared<const RuleUnit>(RuleUnit{library, std::move(compilation), plugin_});
  loader_->load(unit, *dialects_);
  return libraries_.emplace_back(std::move(unit));
}

std::shared_ptr<const RuleUnit> interpreted(const std::shared_ptr<const RuleUnit>& unit) {
  if (unit->compilation != nullptr) return unit;
  std::vector<grammar::Root> roots;
  for (const SourceEntry& source : unit->library.catalog.sources) {
    if (source.is_root) roots.push_back({source.path, {}, &source});
  }
  const auto compilation = grammar::compile(roots, {});
  compilation->require_success();
  return std::make_shared<const RuleUnit>(RuleUnit{{compilation->catalog}, compilation, unit->plugin});
}

}  // namespace regraft::engine
