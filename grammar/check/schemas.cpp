#include "grammar/check/schemas.hpp"

#include <fmt/ranges.h>

#include "grammar/check/declarations.hpp"

namespace regraft::grammar::check {
namespace {

using ir::AttributeType;
using ir::AttributeValue;
using Purpose = plan::Hook::Purpose;
using Verb = syntax::Clause::Verb;

std::optional<AttributeType> declared_attribute_type(const Node& node) {
  if (node.is(Form::name, "graph")) return AttributeType::graph;
  if (node.is(Form::name, "opaque")) return AttributeType::opaque;
  const bool is_list = node.form == Form::list && node.children.size() == 1;
  const std::optional<Type> named = type_named(is_list ? node[0].text : node.text);
  return named ? attribute_type_of(is_list ? named->list() : *named) : std::nullopt;
}

std::optional<AttributeValue> constant_scalar(const Node& node, Type type, Diagnostics& diagnostics) {
  const std::optional<Expression> value = literal_of(node, diagnostics);
  if (!value || (value->type != type && (value->type != kInt || type != kFloat))) return std::nullopt;
  return std::visit(
      [&]<class T>(const T& held) -> AttributeValue {
        if constexpr (std::is_same_v<T, std::string>) {
          return held;
        } else if constexpr (std::is_same_v<T, std::monostate>) {
          return {};
        } else {
          return type == kFloat ? AttributeValue(static_cast<float>(held))
                                : AttributeValue(static_cast<std::int64_t>(held));
        }
      },
      value->literal);
}

template <class Element>
std::optional<AttributeValue> constant_list(const Node& node, Type type, Diagnostics& diagnostics) {
  std::vector<Element> elements;
  for (const Node& child : node.children) {
    const std::optional<AttributeValue> element = constant_scalar(child, type, diagnostics);
    if (!element) return std::nullopt;
    elements.push_back(std::get<Element>(*element));
  }
  return elements;
}

/// Nothing unless the node is a literal of that type.
std::optional<AttributeValue> constant_of(const Node& node, Type type, Diagnostics& diagnostics) {
  if (!type.is_list()) return constant_scalar(node, type, diagnostics);
  if (node.form != Form::list) return std::nullopt;
  if (type.base == Base::integer) return constant_list<std::int64_t>(node, kInt, diagnostics);
  return type.base == Base::real ? constant_list<float>(node, kFloat, diagnostics)
                                 : constant_list<std::string>(node, kString, diagnostics);
}

std::optional<ir::AllowedValues> string_choices(const Node& node, Diagnostics& diagnostics) {
  const std::optional<AttributeValue> listed = constant_of(node, kString.list(), diagnostics);
  if (!listed || node.children.empty()) return std::nullopt;
  return ir::AllowedValues{.strings = std::get<std::vector<std::string>>(*listed)};
}

/// From `[1, 2, 4]` or `range(1, 32)`.
std::optional<ir::AllowedValues> integer_choices(const Node& node, Diagnostics& diagnostics) {
  const bool is_range = node.form == Form::call && node[0].is(Form::name, "range") && node.arguments().size() == 2;
  if (!is_range && (node.form != Form::list || node.children.empty())) return std::nullopt;
  std::vector<ir::AllowedValues::Range> listed;
  for (const Node& part : is_range ? node.arguments() : node.children) {
    const std::optional<AttributeValue> number = constant_scalar(part, kInt, diagnostics);
    if (!number) return std::nullopt;
    listed.push_back({std::get<std::int64_t>(*number), std::get<std::int64_t>(*number)});
  }
  if (!is_range) return ir::AllowedValues{listed};
  if (listed[0].least >= listed[1].least) return std::nullopt;
  return ir::AllowedValues{{{listed[0].least, listed[1].least - 1}}};
}

template <class Item>
Item* named(std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

std::optional<ir::ElementTypeSet> element_types(const Node& node, const DialectScope& scope) {
  ir::ElementTypeSet result;
  if (node.form == Form::list || node.is(Form::binary, "|")) {
    for (const Node& part : node.children) {
      const std::optional<ir::ElementTypeSet> types = element_types(part, scope);
      if (!types) return std::nullopt;
      result.insert(*types);
    }
    return result;
  }
  if (node.form != Form::name) return std::nullopt;
  if (const auto found = scope.type_sets.find(node.text); found != scope.type_sets.end()) return found->second;
  const std::optional<ir::ElementType> type = ir::element_type_named(node.text);
  if (!type) return std::nullopt;
  result.insert(*type);
  return result;
}

void SchemaBuilder::declare(const syntax::Operator& declaration) {
  schema_.name = schema_.spelling = declaration.name.text;
  schema_.doc = declaration.doc;
  if (declaration.since) schema_.since = small_integer(declaration.since, diagnostics_);
  for (const syntax::Parameter& parameter : declaration.parameters) {
    if (schema_.attribute(parameter.name.text) != nullptr || schema_.input_position(parameter.name.text)) {
      diagnostics_.error(parameter.name.span, "`{}` is declared twice", parameter.name.text);
    } else if (const std::optional<AttributeType> type = declared_attribute_type(parameter.type)) {
      add_attribute(parameter, *type);
    } else {
      add_port(schema_.inputs, parameter);
    }
  }
  for (const syntax::Parameter& result : declaration.results) add_port(schema_.outputs, result);
}

void SchemaBuilder::add_port(std::vector<ir::Port>& ports, const syntax::Parameter& parameter) {
  if (parameter.fallback)
    diagnostics_.error(parameter.fallback.span, "only an attribute has a default; mark an optional input `{}?`",
                       parameter.name.text);
  if (ir::port_at(ports, SIZE_MAX) != nullptr)
    diagnostics_.error(parameter.name.span, "nothing can follow `{}...`", ports.back().name);
  const ir::Arity arity = parameter.arity == Form::optional ? ir::Arity::optional
                          : parameter.arity == Form::spread ? ir::Arity::variadic
                                                            : ir::Arity::one;
  ir::Port& port = ports.emplace_back(ir::Port{parameter.name.text, arity});
  const Node& type = parameter.type;
  if (type.is(Form::name, "value")) return;
  std::vector<ir::TypeVariable>& variables = schema_.type_variables;
  const ir::TypeVariable* variable = nullptr;
  if (const std::optional<ir::ElementTypeSet> allowed = element_types(type, scope_)) {
    variable = &variables.emplace_back(ir::TypeVariable{"", *allowed});
  } else if (type.form == Form::name && type.text[0] >= 'A' && type.text[0] <= 'Z') {
    variable = type_variable(type.text);
    if (variable == nullptr) variable = &variables.emplace_back(ir::TypeVariable{type.text});
  } else {
    diagnostics_.error(type.span,
                       "expected `value`, element types, a type variable such as `T`, or an attribute's type: "
                       "int, float, string, bool, dtype, tensor, graph, [int], [float] or [string]");
    return;
  }
  port.type_variable = static_cast<int>(variable - variables.data());
}

void SchemaBuilder::add_attribute(const syntax::Parameter& parameter, AttributeType type) {
  if (parameter.arity == Form::spread)
    diagnostics_.error(parameter.name.span, "an attribute with several values has a list type, such as [int]");
  schema_.attributes.push_back({parameter.name.text, type, parameter.arity == Form::absent && !parameter.fallback});
  if (parameter.fallback) set_default(schema_.attributes.back(), parameter.fallback);
}

void SchemaBuilder::set_default(ir::AttributeSchema& attribute, const Node& value) {
  attribute.default_value = constant_of(value, type_of(attribute.type).value_or(kError), diagnostics_);
  if (!attribute.default_value) hooks_.push_back({Purpose::fallback, attribute.name, {&value, 1}});
}

ir::AttributeSchema* SchemaBuilder::argument(std::string_view name) {
  ir::AttributeSchema* own = named(schema_.attributes, name);
  return own != nullptr ? own : named(schema_.implied, name);
}

ir::TypeVariable* SchemaBuilder::type_variable(std::string_view name) {
  return name.empty() ? nullptr : named(schema_.type_variables, name);
}

bool SchemaBuilder::apply(const syntax::Clause& clause) {
  const Node& left = clause.left;
  if (clause.verb == Verb::body) {
    hooks_.push_back({Purpose::body, "", clause.right});
  } else if (clause.verb == Verb::assign) {
    return assign(left, clause.right[0]);
  } else if (clause.verb == Verb::rename) {
    return rename(left.text, clause.right[0].text);
  } else if (clause.verb == Verb::condition && left.is(Form::name, "valid")) {
    hooks_.push_back({Purpose::validity, "", clause.right});
  } else if (clause.verb == Verb::condition) {
    if (!left.is(Form::name, "pure")) diagnostics_.error(left.span, "only `pure` and `valid` can have a condition");
    state_trait({Form::name, left.span, "random"});
    hooks_.push_back({Purpose::purity, "", clause.right});
  } else if (left.is(Form::binary, "in")) {
    return restrict(left[0], left[1]);
  } else if (left.is(Form::binary, "is")) {
    return set_meaning(left[0], left[1]);
  } else {
    state_trait(left);
  }
  return true;
}

void SchemaBuilder::state_trait(const Node& name) {
  const std::optional<ir::Trait> trait = ir::trait_named(name.text);
  if (name.form != Form::name) {
    diagnostics_.error(name.span, "expected a trait, `T in types`, `name = value` or `=> body`");
  } else if (trait) {
    if (*trait == ir::Trait::random || *trait == ir::Trait::writes) schema_.traits.remove(ir::Trait::pure);
    schema_.traits.add(*trait);
  } else if (name.text == "removed") {
    schema_.removed = true;
  } else if (std::ranges::count(scope_.traits, name.text) > 0) {
    if (!schema_.has_tag(name.text)) schema_.tags.push_back(name.text);
  } else {
    std::vector<std::string> known = scope_.traits;
    known.insert(known.end(), ir::kTraitNames.begin(), ir::kTraitNames.end());
    diagnostics_.error(name.span, "unknown trait `{}`{}", name.text, did_you_mean(name.text, known));
  }
}

bool SchemaBuilder::assign(const Node& target, const Node& value) {
  if (target.is(Form::member, "dtype") || target.is(Form::member, "shape")) {
    if (named(schema_.outputs, target[0].text) == nullptr) return false;
    hooks_.push_back({target.text == "dtype" ? Purpose::element_type : Purpose::shape, target[0].text, {&value, 1}});
    return true;
  }
  if (target.form != Form::name) return false;
  if (ir::TypeVariable* variable = type_variable(target.text)) {
    const ir::AttributeSchema* source = schema_.attribute(value.text);
    if (source != nullptr && source->type == AttributeType::element_type) variable->attribute = value.text;
    return !variable->attribute.empty();
  }
  ir::AttributeSchema* attribute = argument(target.text);
  if (attribute != nullptr) set_default(*attribute, value);
  return attribute != nullptr;
}

bool SchemaBuilder::restrict(const Node& target, const Node& allowed) {
  ir::TypeVariable* variable = type_variable(target.text);
  if (variable == nullptr) {
    ir::AttributeSchema* attribute = argument(target.text);
    if (attribute != nullptr) set_choices(*attribute, allowed);
    return attribute != nullptr;
  }
  const std::optional<ir::ElementTypeSet> types = element_types(allowed, scope_);
  if (!types) diagnostics_.error(allowed.span, "expected element types, such as `f16 | f32`");
  variable->allowed = types.value_or(variable->allowed);
  return true;
}

void SchemaBuilder::set_choices(ir::AttributeSchema& attribute, const Node& allowed) {
  const Base base = type_of(attribute.type).value_or(kError).base;
  if (base != Base::integer && base != Base::string) {
    diagnostics_.error(allowed.span, "only integers and strings can be listed; restrict `{}` with `valid if`",
                       attribute.name);
    return;
  }
  const std::optional<ir::AllowedValues> choices =
      base == Base::string ? string_choices(allowed, diagnostics_) : integer_choices(allowed, diagnostics_);
  if (!choices) {
    diagnostics_.error(allowed.span, "expected the values that `{}` may take, such as {}", attribute.name,
                       base == Base::string ? R"(`["up", "down"]`)" : "`[0, 1]` or `range(1, 32)`");
  } else if (attribute.default_value && !choices->allows(*attribute.default_value)) {
    diagnostics_.error(allowed.span, "the default of `{}` is not among these", attribute.name);
  } else {
    attribute.choices = *choices;
  }
}

bool SchemaBuilder::set_meaning(const Node& target, const Node& word) {
  const auto* found = std::ranges::find(ir::kMeaningNames, word.text);
  if (word.form != Form::name || found == ir::kMeaningNames.end()) {
    diagnostics_.error(word.span, "expected one of `{}`", fmt::join(ir::kMeaningNames, "`, `"));
    return true;
  }
  const auto meaning = static_cast<ir::Meaning>(found - ir::kMeaningNames.begin());
  ir::Port* port = named(schema_.inputs, target.text);
  ir::AttributeSchema* attribute = argument(target.text);
  if (port != nullptr) port->meaning = meaning;
  if (attribute != nullptr) attribute->meaning = meaning;
  return port != nullptr || attribute != nullptr;
}

bool SchemaBuilder::rename(const std::string& from, const std::string& to) {
  ir::Port* port = named(schema_.inputs, from);
  if (port == nullptr && from != schema_.name) return false;
  (port != nullptr ? port->name : schema_.name) = to;
  return true;
}

}  // namespace regraft::grammar::check
