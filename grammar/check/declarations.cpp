// The order in which declarations are checked, and the sets and pipelines that name them.
#include "grammar/check/declarations.hpp"

#include <variant>

#include "grammar/check/describe.hpp"

namespace regraft::grammar::check {
namespace {

using GroupForm = GroupEntry::Form;

/// Resolves sets and pipelines to the rules in them.
class Groups {
 public:
  explicit Groups(Context& context) : context_(context) {}

  void declare_rule(const Module& module, const syntax::Rule& rule, int index) {
    members_.declare(module, rule.name, index, context_.diagnostics);
    files_[&module].push_back(index);
  }

  /// Adds the module's groups to the program, and returns what `--rules FILE` runs.
  std::vector<int> check(const Module& module) {
    for (const syntax::Group& group : module.file.groups)
      members_.declare(module, group.name, &group, context_.diagnostics);
    std::vector<int> whole = by_priority(files_[&module]);
    for (const syntax::Group& group : module.file.groups) {
      const GroupForm form = group.is_pipeline ? GroupForm::pipeline : GroupForm::set;
      context_.program.groups.push_back({group.name.text, group.doc, group.name.span, form, flatten(module, group)});
      if (group.name.text == "default") whole = context_.program.groups.back().rules;
    }
    context_.program.groups.push_back(
        {module.name, module.file.doc, {module.source->base, module.source->base}, GroupForm::file, whole});
    return whole;
  }

 private:
  std::vector<int> flatten(const Module& module, const syntax::Group& group) {
    const Nesting nesting(context_, group.name.span);
    if (!nesting) return {};
    const auto [entry, is_new] = flattened_.try_emplace(&group);
    if (!is_new) {
      if (!entry->second) context_.diagnostics.error(group.name.span, "`{}` contains itself", group.name.text);
      return entry->second.value_or(std::vector<int>{});
    }
    constexpr std::size_t kMostEntries = 1000000;
    std::vector<int> rules;
    for (const syntax::Name& member : group.members) {
      const std::vector<int> inner = resolve(module, group, member);
      if (!group.is_pipeline && std::ranges::count(inner, GroupEntry::kNextPhase) > 0) {
        context_.diagnostics.error(member.span, "a set is one phase, so it cannot contain the pipeline `{}`",
                                   member.text);
      } else if (rules.size() + inner.size() > kMostEntries) {
        context_.diagnostics.error(member.span, "a pipeline may run at most {} rules in all", kMostEntries);
      } else {
        if (group.is_pipeline && !rules.empty()) rules.push_back(GroupEntry::kNextPhase);
        rules.insert(rules.end(), inner.begin(), inner.end());
      }
    }
    entry->second = group.is_pipeline ? rules : by_priority(rules);
    return *entry->second;
  }

  /// A file that the module imports itself, or the module, hides one that it sees only through another.
  static const Module* file_named(const Module& module, std::string_view stem) {
    const auto direct = std::ranges::find(module.imports, stem, &Module::name);
    if (direct != module.imports.end()) return *direct;
    if (module.name == stem) return &module;
    const auto seen = std::ranges::find(module.visible, stem, &Module::name);
    return seen != module.visible.end() ? *seen : nullptr;
  }

  std::vector<int> resolve(const Module& module, const syntax::Group& within, const syntax::Name& name) {
    const auto* entry = members_.find(module, name.text, name.span, context_.diagnostics);
    const Module* file = file_named(module, name.text);
    if (entry != nullptr) {
      context_.refer(name.span, [&] { return Symbol{Symbol::Role::group, name.text, name.text, "", entry->span}; });
      if (const int* rule = std::get_if<int>(&entry->item)) return {*rule};
      const syntax::Group* group = std::get<const syntax::Group*>(entry->item);
      if (group != &within || file == nullptr) return flatten(*entry->module, *group);
    }
    if (file != nullptr) {
      context_.refer(name.span, [&] { return describe(*file); });
      return by_priority(files_[file]);
    }
    std::vector<std::string> known;
    members_.list(module, known);
    for (const Module* other : module.visible) known.push_back(other->name);
    context_.diagnostics.error(name.span, "no rule, set, pipeline or imported file is called `{}`{}", name.text,
                               did_you_mean(name.text, known));
    return {};
  }

  /// Highest first, otherwise as listed, and each once.
  [[nodiscard]] std::vector<int> by_priority(std::vector<int> rules) const {
    std::vector<bool> seen(context_.program.rules.size());
    std::erase_if(rules, [&](int rule) {
      const bool repeated = seen[rule];
      seen[rule] = true;
      return repeated;
    });
    std::ranges::stable_sort(rules, std::greater{}, [&](int rule) { return context_.program.rules[rule].priority; });
    return rules;
  }

  Context& context_;
  SymbolTable<std::variant<int, const syntax::Group*>> members_;
  std::map<const Module*, std::vector<int>> files_;
  std::map<const syntax::Group*, std::optional<std::vector<int>>> flattened_;
};

void declare_builtins(Context& context) {
  for (const syntax::Function& function : context.prelude.functions) {
    plan::Signature signature{function.name.text, {}, context.resolve_type(function.result, true)};
    for (const syntax::Parameter& parameter : function.parameters)
      signature.parameters.push_back(context.resolve_type(parameter.type, true));
    context.builtins.emplace(signature.name, context.program.builtins.size());
    context.program.builtins.push_back(std::move(signature));
  }
}

void check_module(const Module& module, Groups& groups, Context& context) {
  plan::Program& program = context.program;
  const syntax::File& file = module.file;
  for (const syntax::Function& function : file.functions) {
    context.check_function(module, function, function.name.span);
    if (function.origin == syntax::Function::Origin::fact) check_fact(module, function, context);
  }
  check_targets(module, context);
  for (const syntax::Pattern& pattern : file.patterns) check_pattern(module, pattern, context);

  for (std::size_t at = 0; at < file.imports.size() && module.imports.size() == file.imports.size(); ++at) {
    context.refer(file.imports[at].span, [&] { return describe(*module.imports[at]); });
  }

  const auto first = static_cast<int>(program.rules.size());
  std::vector<const syntax::Rule*> tried;
  for (const syntax::Rule& rule : file.rules) {
    groups.declare_rule(module, rule, static_cast<int>(program.rules.size()));
    program.rules.push_back(check_rule(module, rule, context));
    if (rule.strategy == Strategy::rule) tried.push_back(&rule);
  }
  const auto index_of = [&](const syntax::Rule* rule) { return first + static_cast<int>(rule - file.rules.data()); };
  std::ranges::stable_sort(tried, std::greater{},
                           [&](const syntax::Rule* rule) { return program.rules[index_of(rule)].priority; });
  const std::vector<int> whole = groups.check(module);
  if (!module.is_root) return;

  if (!context.diagnostics.has_errors()) check_overlap(module, tried, context);
  for (const syntax::Rule& rule : file.rules) {
    for (const syntax::Test& test : rule.tests)
      program.tests.push_back(check_test(module, test, {index_of(&rule)}, context));
  }
  for (const syntax::Test& test : file.tests) program.tests.push_back(check_test(module, test, whole, context));
}

}  // namespace

void check_modules(const std::deque<Module>& modules, Context& context) {
  declare_builtins(context);
  for (const Module& module : modules) {
    for (const syntax::Function& function : module.file.functions)
      context.functions.declare(module, function.name, &function, context.diagnostics);
    for (const syntax::Pattern& pattern : module.file.patterns)
      context.patterns.declare(module, pattern.name, &pattern, context.diagnostics);
  }
  check_dialects(modules, context);
  Groups groups(context);
  for (const Module& module : modules) check_module(module, groups, context);
  if (context.symbols != nullptr) describe_visible(modules.back(), context);
}

int small_integer(const Node& node, Diagnostics& diagnostics) {
  const std::optional<Expression> value = literal_of(node, diagnostics);
  const std::int64_t* number = value ? std::get_if<std::int64_t>(&value->literal) : nullptr;
  if (number != nullptr && std::in_range<int>(*number)) return static_cast<int>(*number);
  diagnostics.error(node.span, "expected a small integer");
  return 0;
}

}  // namespace regraft::grammar::check
