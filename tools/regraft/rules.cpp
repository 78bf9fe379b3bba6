// regraft rules
#include <fmt/ranges.h>

#include "tools/regraft/rewriting.hpp"
#include <regraft/rules/standard.hpp>

namespace regraft::tools {
namespace {

using grammar::GroupEntry;

void print_rule(const grammar::RuleEntry& rule) {
  std::vector<std::string> parameters;
  for (const grammar::ParameterEntry& parameter : rule.parameters)
    parameters.push_back(fmt::format("{}: {}", parameter.name, to_string(parameter.type)));
  const std::string strategy = rule.strategy == grammar::Strategy::rule ? "" : fmt::format("{} ", name(rule.strategy));
  fmt::print("  {:8} {}{}{}\n", name(rule.fidelity), strategy, rule.name,
             parameters.empty() ? "" : fmt::format("({})", fmt::join(parameters, ", ")));
  if (!rule.doc.empty()) fmt::print("  {:8}   {}\n", "", rule.doc);
}

void print_heading(std::string_view form, std::string_view name, std::string_view doc) {
  fmt::print("{} {}{}{}\n", form, name, doc.empty() ? "" : ": ", doc);
}

void print_catalog(const grammar::Catalog& catalog) {
  for (const GroupEntry& file : catalog.groups) {
    const auto is_in_file = [&](const auto& entry) { return entry.path == file.path; };
    if (file.form != GroupEntry::Form::file || !engine::is_own(catalog, file.path) ||
        std::ranges::none_of(catalog.rules, is_in_file))
      continue;
    print_heading("set", file.name, file.doc);
    std::ranges::for_each(catalog.rules | std::views::filter(is_in_file), print_rule);
    fmt::print("\n");
  }
  for (const GroupEntry& group : catalog.groups) {
    if (group.form == GroupEntry::Form::file || !engine::is_own(catalog, group.path)) continue;
    print_heading(group.form == GroupEntry::Form::set ? "set" : "pipeline", group.name, group.doc);
  }
  for (const grammar::TargetEntry& target : catalog.targets) {
    if (!target.name.empty() && engine::is_own(catalog, target.path)) print_heading("target", target.name, target.doc);
  }
}

}  // namespace

int list_rules(const std::vector<std::string>& names) {
  engine::Rulebook book = standard_rulebook();
  if (names.empty()) print_catalog(book.libraries().front()->library.catalog);
  for (const std::string& name : names) {
    if (std::holds_alternative<grammar::Root>(tasks::rule_source(name))) {
      print_catalog(load_rule_paths(book, {.paths = {name}})->library.catalog);
      continue;
    }
    if (name == "pnnx") {
      print_catalog(standard_rulebook(Format::pnnx).libraries().back()->library.catalog);
      continue;
    }
    const engine::Pipeline pipeline = book.pipeline(name);
    for (std::size_t phase = 0; phase < pipeline.phases.size(); ++phase) {
      fmt::print("{}{}\n", name, pipeline.phases.size() > 1 ? fmt::format(", phase {}", phase + 1) : "");
      for (const engine::Rule& rule : pipeline.phases[phase]) print_rule(rule.entry());
    }
  }
  return 0;
}

}  // namespace regraft::tools
