#include "engine/activation.hpp"

#include <fmt/ranges.h>

#include <charconv>

#include "grammar/compilation.hpp"

namespace regraft::engine {
namespace {

using grammar::Base;

std::string_view trimmed(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

template <class Number>
Value parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? Value{number} : Value{};
}

std::string spell(std::span<const grammar::Type> parameters, grammar::Type result) {
  return fmt::format("({}) -> {}", fmt::join(parameters | std::views::transform(grammar::to_string), ", "),
                     to_string(result));
}

}  // namespace

bool Activation::is_enabled(const grammar::RuleEntry& rule) const {
  return (options_.lossy || rule.fidelity != grammar::Fidelity::lossy) &&
         std::ranges::count(options_.disabled, rule.name) == 0;
}

void Activation::check_names(const Pipeline& pipeline) const {
  if (options_.disabled.empty() && options_.settings.empty()) return;
  std::vector<std::string> rules;
  std::vector<std::string> parameters;
  for (const Rule& rule : pipeline.phases | std::views::join) {
    rules.emplace_back(rule.entry().name);
    for (const grammar::ParameterEntry& parameter : rule.entry().parameters)
      parameters.push_back(fmt::format("{}.{}", rules.back(), parameter.name));
  }
  const auto require = [](const std::string& name, const std::vector<std::string>& known, std::string_view what) {
    if (std::ranges::count(known, name) == 0)
      throw Error("the rules being run have no {} `{}`{}", what, name, grammar::did_you_mean(name, known));
  };
  for (const std::string& name : options_.disabled) require(name, rules, "rule");
  for (const auto& [name, value] : options_.settings) require(name, parameters, "parameter");
}

RunnableRule& Activation::activate(const Rule& rule) {
  const grammar::RuleEntry& entry = rule.entry();
  if (const auto known = rules_.find({&entry, rule.is_required}); known != rules_.end()) return known->second;
  const RuleUnit& unit = *rule.unit;
  auto linked = libraries_.find(&unit);
  if (linked == libraries_.end()) linked = libraries_.emplace(&unit, Linked{Linkage(unit)}).first;
  auto& [linkage, interpreter] = linked->second;

  RunnableRule active{{&entry, &linkage, {}}};
  active.is_required = rule.is_required;
  if (unit.compilation == nullptr) {
    active.compiled = unit.library.matchers[rule.index];
  } else {
    active.interpreter = interpreter ? &*interpreter : &interpreter.emplace(m_, unit.compilation->program);
    active.plan = &unit.compilation->program.rules[rule.index];
  }
  for (const int index : entry.externals) link_external(linkage, index);
  for (const grammar::ParameterEntry& parameter : entry.parameters) {
    const std::string name = fmt::format("{}.{}", entry.name, parameter.name);
    const auto setting = options_.settings.find(name);
    if (setting == options_.settings.end()) {
      if (parameter.required) throw Error("`{}` has no default, so it must be set", name);
      active.parameters.emplace_back();
    } else {
      const auto* text = std::get_if<std::string>(&setting->second);
      active.parameters.push_back(text != nullptr ? parse(*text, parameter.type, name)
                                                  : std::get<Value>(setting->second));
    }
  }
  return rules_.emplace(Key{&entry, rule.is_required}, std::move(active)).first->second;
}

void Activation::link_external(Linkage& linkage, int index) const {
  const grammar::ExternalEntry& declared = linkage.catalog.externals[index];
  const External* supplied = find_external(linkage.unit, options_, declared.name);
  if (supplied == nullptr)
    throw Error("the rules call `extern fn {}`, which this program does not supply", declared.name);
  const External& function = *supplied;
  if (function.result != declared.result || !std::ranges::equal(function.parameters, declared.parameters)) {
    throw Error("`extern fn {}` is declared as {}, but supplied as {}", declared.name,
                spell(declared.parameters, declared.result), spell(function.parameters, function.result));
  }
  linkage.externals[index] = &function;
}

Value Activation::parse(std::string_view text, grammar::Type type, const std::string& setting) {
  if (type.is_list()) {
    std::vector<Value> elements;
    for (const auto part : trimmed(text, "[] ") | std::views::split(',')) {
      elements.push_back(parse(trimmed({part.begin(), part.end()}, " "), type.element(), setting));
    }
    return pack(storage_, elements);
  }
  Value value;
  if (type.base == Base::integer) value = parse_number<Int>(text);
  if (type.base == Base::real) value = parse_number<Float>(text);
  if (type.base == Base::string) value = text;
  if (type.base == Base::kind) value = parse_kind(text, setting);
  if (type.base == Base::boolean && (text == "true" || text == "false")) value = text == "true";
  if (const auto element = ir::element_type_named(text); element && type.base == Base::dtype) value = *element;
  if (value.is_none())
    throw Error("`{}` takes {}, not `{}`", setting,
                type.base == Base::dtype ? "an element type such as f16 or f32" : to_string(type), text);
  return value;
}

KindId Activation::parse_kind(std::string_view name, const std::string& setting) try {
  return kind_named(m_.graph, name);
} catch (const Error& error) {
  throw Error("`{}`: {}", setting, error.what());
}

KindId kind_named(ir::Graph& graph, std::string_view name) {
  const std::size_t dot = name.find('.');
  const std::string_view bare = name.substr(dot + 1);
  const auto is_meant = [&](const ir::Dialect& dialect) {
    return dot == std::string_view::npos || dialect.name == name.substr(0, dot);
  };
  for (const bool is_fallback : {false, true}) {
    for (const ir::Dialect& dialect : graph.dialects()->all() | std::views::filter(is_meant)) {
      if (dialect.fallback == is_fallback && dialect.newest_named(bare) != nullptr)
        return kind_named(graph, dialect, bare);
    }
  }
  std::vector<std::string> known;
  for (const ir::Dialect& dialect : graph.dialects()->all() | std::views::filter(is_meant))
    std::ranges::copy(std::views::keys(dialect.operators), std::back_inserter(known));
  throw Error("unknown operator `{}`{}", name, grammar::did_you_mean(bare, known));
}

}  // namespace regraft::engine
