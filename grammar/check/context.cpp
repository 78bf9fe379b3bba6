#include "grammar/check/context.hpp"

#include <array>
#include <charconv>
#include <numbers>

#include "grammar/check/describe.hpp"
#include "grammar/check/expressions.hpp"

namespace regraft::grammar::check {
namespace {

using ir::AttributeType;

constexpr auto kAttributeTypes = std::to_array<std::pair<AttributeType, Type>>({
    {AttributeType::integer, kInt},
    {AttributeType::real, kFloat},
    {AttributeType::string, kString},
    {AttributeType::boolean, kBool},
    {AttributeType::element_type, kDtype},
    {AttributeType::tensor, kTensor},
    {AttributeType::graph, kGraph},
    {AttributeType::integers, kInt.list()},
    {AttributeType::reals, kFloat.list()},
    {AttributeType::strings, kString.list()},
});

template <class Number>
Expression number(const std::string& text, Type type, Span span, Diagnostics& diagnostics) {
  Number value{};
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) {
    diagnostics.error(span, "this number does not fit in 64 bits");
  }
  return literal(type, value, span);
}

std::optional<Expression> named_literal(const std::string& name, Span span) {
  if (name == "true" || name == "false") return literal(kBool, name == "true", span);
  if (name == "none") return literal(kNone, {}, span);
  if (name == "pi") return literal(kFloat, std::numbers::pi, span);
  if (const auto type = ir::element_type_named(name)) return literal(kDtype, *type, span);
  return std::nullopt;
}

}  // namespace

std::optional<AttributeType> OperatorInfo::attribute_type(std::string_view attribute) const {
  for (const ir::Schema* schema : versions | std::views::reverse) {
    if (const ir::AttributeSchema* found = schema->attribute(attribute)) return found->type;
  }
  return std::nullopt;
}

bool OperatorInfo::has_input(std::string_view input) const {
  return std::ranges::any_of(versions, [&](const ir::Schema* schema) {
    const std::optional<std::size_t> position = schema->input_position(input);
    return position && schema->inputs[*position].arity != ir::Arity::variadic;
  });
}

std::vector<std::string> OperatorInfo::argument_names() const {
  std::vector<std::string> names;
  const auto add = [&](const std::string& found) {
    if (std::ranges::count(names, found) == 0) names.push_back(found);
  };
  for (const ir::Schema* schema : versions) {
    for (const ir::AttributeSchema& attribute : schema->attributes) add(attribute.name);
    for (const ir::Port& input : schema->inputs) add(input.name);
  }
  return names;
}

const OperatorInfo* Context::find_operator(const Module& from, const Node& name) const {
  const bool qualified = name.form == Form::member && name[0].form == Form::name;
  if (!qualified && name.form != Form::name) return nullptr;
  const OperatorInfo* fallback = nullptr;
  for (const Module* module : from.visible) {
    for (const syntax::Dialect& dialect : module->file.dialects) {
      if (qualified && dialect.name.text != name[0].text) continue;
      const auto& declared = operators.at(dialect.name.text);
      const auto found = declared.find(name.text);
      if (found == declared.end()) continue;
      if (!found->second.is_fallback) return &found->second;
      if (fallback == nullptr) fallback = &found->second;
    }
  }
  return fallback;
}

std::vector<std::string> visible_traits(const Module& from) {
  std::vector<std::string> traits;
  for (const Module* module : from.visible) {
    for (const syntax::Dialect& dialect : module->file.dialects) {
      for (const syntax::Name& trait : dialect.traits) traits.push_back(trait.text);
    }
  }
  return traits;
}

const OperatorInfo* Context::require_operator(const Module& from, const Node& name,
                                              std::vector<std::string> other_names) {
  if (const OperatorInfo* found = find_operator(from, name)) return found;
  const std::vector<const OperatorInfo*> known = visible_operators(from);
  const bool qualified = name.form == Form::member;
  if (qualified && !sees_dialect(from, name[0].text)) {
    diagnostics.error(name[0].span, "unknown dialect `{}`", sources.text(name[0].span));
    return nullptr;
  }
  if (qualified) other_names.clear();
  for (const auto& [dialect, declared] : operators) {
    if (qualified ? dialect == name[0].text : sees_dialect(from, dialect))
      std::ranges::copy(std::views::keys(declared), std::back_inserter(other_names));
  }
  const bool is_capital = name.text[0] >= 'A' && name.text[0] <= 'Z';
  const std::string hint =
      known.empty() && is_capital ? "; is `use onnx;` missing?" : did_you_mean(name.text, other_names);
  diagnostics.error(name.span, "unknown {} `{}`{}", is_capital || qualified ? "operator" : "function or pattern",
                    name.text, hint);
  return nullptr;
}

std::vector<const OperatorInfo*> Context::visible_operators(const Module& from) const {
  std::vector<const OperatorInfo*> result;
  for (const auto& [dialect, declared] : operators) {
    if (!sees_dialect(from, dialect)) continue;
    for (const auto& [name, info] : declared) {
      if (!info.is_fallback) result.push_back(&info);
    }
  }
  return result;
}

bool Context::sees_dialect(const Module& from, std::string_view dialect) const {
  return operators.contains(std::string(dialect)) && std::ranges::any_of(from.visible, [&](const Module* module) {
           return std::ranges::any_of(module->file.dialects,
                                      [&](const auto& block) { return block.name.text == dialect; });
         });
}

Expression Context::kind_of(const OperatorInfo& info, Span span) {
  refer(span, [&] { return describe(info, sources); });
  const auto [entry, is_new] = kind_indices.try_emplace(&info, program.kinds.size());
  if (is_new) program.kinds.push_back({info.dialect, info.name});
  return {plan::Op::kind, kKind, span, entry->second};
}

CheckedFunction Context::check_function(const Module& module, const syntax::Function& function, Span use) {
  refer(use, [&] { return describe(function, sources); });
  const auto [entry, is_new] = checked_functions.try_emplace(&function);
  if (entry->second) return *entry->second;
  plan::Function checked{{function.name.text, {}, resolve_type(function.result)}, function.name.span};
  ExpressionChecker expressions(*this, module, checked.slots, Building::allowed);
  for (const syntax::Parameter& parameter : function.parameters) {
    if (parameter.arity != Form::absent || parameter.fallback) {
      diagnostics.error(parameter.name.span, "a function's parameter is just `name: type`");
    }
    checked.parameters.push_back(resolve_type(parameter.type));
    expressions.declare(parameter.name, expressions.new_slot(parameter.name.text, checked.parameters.back()));
  }
  const plan::Signature signature{checked.name, checked.parameters, checked.result};
  if (!is_new) {
    diagnostics.error(use, "`{}` calls itself, and functions may not be recursive", function.name.text);
    return {.op = plan::Op::external, .signature = signature};
  }
  if (function.origin == syntax::Function::Origin::fact) {
    program.queries.push_back({function.name.text, function.doc, function.name.span, Fidelity::rounding});
    const auto query = static_cast<std::uint32_t>(program.queries.size() - 1);
    return *(entry->second = {.index = query, .signature = signature, .is_fact = true});
  }
  if (function.origin != syntax::Function::Origin::rules) {
    if (function.origin == syntax::Function::Origin::engine) {
      diagnostics.error(function.name.span, "only the engine has `builtin` functions; the host's are `extern`");
    }
    program.externals.push_back(signature);
    return *(entry->second = {plan::Op::external, static_cast<std::uint32_t>(program.externals.size() - 1), signature});
  }
  checked.body =
      expressions.sequence(function.body, [&](const Node& last) { return expressions.check(last, checked.result); });
  expressions.warn_of_unused();
  entry->second = {plan::Op::function, static_cast<std::uint32_t>(program.functions.size()), signature,
                   checked.body.builds};
  program.functions.push_back(std::move(checked));
  return *entry->second;
}

bool Context::allows_depth(int depth, Span span) {
  constexpr int kDeepest = 500;
  if (depth > kDeepest && !std::exchange(is_too_deep, true))
    diagnostics.error(span, "this is nested more than {} deep, counting what it uses", kDeepest);
  // Each suggestion of a name searches them all, and nobody reads this many.
  constexpr std::size_t kMostDiagnostics = 500;
  return !is_too_deep && !(diagnostics.has_errors() && diagnostics.count() > kMostDiagnostics);
}

Type Context::resolve_type(const Node& node, bool in_prelude) {
  if (node.form == Form::optional) return resolve_type(node[0], in_prelude).nullable();
  if (node.form == Form::list && node.children.size() == 1) return resolve_type(node[0], in_prelude).list();
  if (in_prelude && node.text == "T") return {Base::generic};
  if (in_prelude && node.text == "any") return {Base::any};
  if (const std::optional<Type> named = type_named(node.text); named && node.form == Form::name) return *named;
  diagnostics.error(node.span,
                    "expected a type: bool, int, float, string, dtype, dim, value, operator, kind, ops, tensor, graph, "
                    "or a list such as [int]");
  return kError;
}

std::optional<Type> type_of(AttributeType type) {
  const auto* found = std::ranges::find(kAttributeTypes, type, &std::pair<AttributeType, Type>::first);
  return found == kAttributeTypes.end() ? std::nullopt : std::optional(found->second);
}

std::optional<AttributeType> attribute_type_of(Type type) {
  const auto* found = std::ranges::find(kAttributeTypes, type, &std::pair<AttributeType, Type>::second);
  return found == kAttributeTypes.end() ? std::nullopt : std::optional(found->first);
}

std::optional<Expression> literal_of(const Node& node, Diagnostics& diagnostics) {
  const bool negative = node.is(Form::unary, "-");
  const Node& body = negative ? node[0] : node;
  const std::string sign = negative ? "-" : "";
  if (body.form == Form::integer) return number<std::int64_t>(sign + body.text, kInt, node.span, diagnostics);
  if (body.form == Form::real || body.is(Form::name, "inf") || body.is(Form::name, "nan"))
    return number<double>(sign + body.text, kFloat, node.span, diagnostics);
  if (node.form == Form::string) return literal(kString, node.text, node.span);
  return node.form == Form::name ? named_literal(node.text, node.span) : std::nullopt;
}

}  // namespace regraft::grammar::check
