#include "grammar/check/describe.hpp"

#include <fmt/ranges.h>

namespace regraft::grammar::check {
namespace {

/// The parameters as declared, on one line.
std::string spell(const syntax::Parameters& parameters, const Sources& sources) {
  std::vector<std::string_view> parts;
  for (const syntax::Parameter& parameter : parameters) {
    parts.push_back(
        sources.text({parameter.name.span.begin, (parameter.fallback ? parameter.fallback : parameter.type).span.end}));
  }
  return fmt::format("({})", fmt::join(parts, ", "));
}

}  // namespace

Symbol describe(const OperatorInfo& info, const Sources& sources) {
  const syntax::Operator& newest = *info.declaration;
  const std::string signature = fmt::format("op {}.{}{} -> {}", info.dialect, info.name,
                                            spell(newest.parameters, sources), spell(newest.results, sources));
  return {Symbol::Role::op, info.name, signature, newest.doc, newest.name.span};
}

Symbol describe(const OperatorInfo& info, const std::string& attribute) {
  const std::optional<ir::AttributeType> declared = info.attribute_type(attribute);
  const std::string type = declared ? to_string(type_of(*declared).value_or(kError)) : "value";
  const syntax::Parameters& parameters = info.declaration->parameters;
  const auto own = std::ranges::find_if(
      parameters, [&](const syntax::Parameter& parameter) { return parameter.name.text == attribute; });
  return {Symbol::Role::attribute, attribute, fmt::format("{}: {}", attribute, type), "",
          own != parameters.end() ? own->name.span : info.declaration->name.span};
}

Symbol describe(const syntax::Function& function, const Sources& sources) {
  const std::string signature =
      fmt::format("{} {}{} -> {}", function.origin == syntax::Function::Origin::fact ? "fact" : "fn",
                  function.name.text, spell(function.parameters, sources), sources.text(function.result.span));
  return {Symbol::Role::function, function.name.text, signature, function.doc, function.name.span};
}

Symbol describe(const syntax::Pattern& pattern) {
  std::vector<std::string_view> names;
  for (const Node& parameter : pattern.parameters) names.emplace_back(parameter.text);
  return {Symbol::Role::pattern, pattern.name.text,
          fmt::format("pattern {}({})", pattern.name.text, fmt::join(names, ", ")), pattern.doc, pattern.name.span};
}

Symbol describe(const Module& module) {
  return {Symbol::Role::file,
          module.name,
          module.logical_path,
          module.file.doc,
          {module.source->base, module.source->base}};
}

Symbol describe_binding(const std::string& name, Type type, Span definition) {
  return {Symbol::Role::binding, name, fmt::format("{}: {}", name, to_string(type)), "", definition};
}

void describe_visible(const Module& module, Context& context) {
  std::vector<Symbol>& visible = context.symbols->visible;
  for (const OperatorInfo* info : context.visible_operators(module)) {
    Symbol& symbol = visible.emplace_back(describe(*info, context.sources));
    for (const std::string& name : info->argument_names()) {
      if (info->attribute_type(name)) symbol.attributes.push_back(describe(*info, name));
    }
  }
  for (const Module* other : module.visible) {
    for (const syntax::Function& function : other->file.functions)
      visible.push_back(describe(function, context.sources));
    for (const syntax::Pattern& pattern : other->file.patterns) visible.push_back(describe(pattern));
  }
  for (const syntax::Function& function : context.prelude.functions) {
    if (function.name.text[0] != '_') visible.push_back(describe(function, context.sources));
  }
}

}  // namespace regraft::grammar::check
