// The arguments of operators, checked against their schemas, and the operators that a replacement builds.
#include <fmt/ranges.h>

#include <set>

#include "grammar/check/describe.hpp"
#include "grammar/check/expressions.hpp"

namespace regraft::grammar::check {
namespace {

/// What a call spells out.
struct Given {
  std::size_t inputs = 0;
  bool has_spread = false;
  bool has_rest = false;
  std::set<std::string> names;
};

Given survey(const Node& call, Diagnostics& diagnostics) {
  Given given;
  for (const Node& argument : call.arguments()) {
    if (argument.form == Form::labelled) {
      if (!given.names.insert(argument.text).second)
        diagnostics.error(argument.span, "`{}` is given twice", argument.text);
    } else if (argument.form == Form::rest) {
      if (std::exchange(given.has_rest, true)) diagnostics.error(argument.span, "`..` is given twice");
    } else if (!given.names.empty() || given.has_rest) {
      diagnostics.error(argument.span, "inputs come before attributes");
    } else if (argument.form == Form::spread) {
      given.has_spread = true;
    } else {
      ++given.inputs;
    }
  }
  return given;
}

/// The first input or attribute that this version needs and the call lacks.
std::optional<std::string> first_missing(const ir::Schema& schema, const Given& given) {
  for (std::size_t position = given.inputs; position < schema.inputs.size() && !given.has_spread; ++position) {
    const ir::Port& port = schema.inputs[position];
    const bool covered = given.names.contains(port.name) || (port.is_attribute_elsewhere && given.has_rest);
    if (port.arity == ir::Arity::one && !covered) return port.name;
  }
  for (const ir::AttributeSchema& attribute : schema.attributes) {
    if (attribute.required && !given.has_rest && !given.names.contains(attribute.name)) return attribute.name;
  }
  return std::nullopt;
}

std::size_t most_inputs(const OperatorInfo& info) {
  std::size_t most = 0;
  for (const ir::Schema* schema : info.versions) {
    most = std::max(most, ir::port_at(schema->inputs, SIZE_MAX) != nullptr ? SIZE_MAX : schema->inputs.size());
  }
  return most;
}

}  // namespace

void ExpressionChecker::check_arguments(const Callee& callee, const Node& call, bool is_pattern) {
  const Given given = survey(call, context.diagnostics);
  if (callee.is_open) return;
  for (const OperatorInfo* info : callee.operators) {
    const std::vector<std::string> known = info->argument_names();
    const auto is_unknown = [&](const std::string& name) {
      return name != "outputs" && std::ranges::count(known, name) == 0;
    };
    const auto lacks_something = [&](const ir::Schema* schema) { return first_missing(*schema, given).has_value(); };
    if (const std::size_t most = most_inputs(*info); given.inputs > most) {
      context.diagnostics.error(call[most + 1].span, "`{}` takes {} input{}, not {}", info->name, most,
                                most == 1 ? "" : "s", given.inputs);
    } else if (std::ranges::all_of(info->versions, lacks_something) && std::ranges::none_of(given.names, is_unknown)) {
      const std::string missing = first_missing(*info->versions.back(), given).value_or("");
      const bool is_attribute = info->attribute_type(missing).has_value();
      context.diagnostics.error(call.span, "`{}` needs its {} `{}`{}", info->name, is_attribute ? "attribute" : "input",
                                missing, is_attribute && is_pattern ? "; name it, or accept any with `..`" : "");
    }
  }
}

ExpressionChecker::Named ExpressionChecker::resolve_named(const Callee& callee, const Node& argument) {
  const std::string& label = argument.text;
  const Span span{argument.span.begin, static_cast<std::uint32_t>(argument.span.begin + label.size())};
  std::optional<Named> found;
  for (const OperatorInfo* info : callee.operators) {
    const std::optional<ir::AttributeType> attribute = info->attribute_type(label);
    if (!attribute && (callee.is_open || !info->has_input(label))) {
      if (callee.is_open) continue;
      context.diagnostics.error(span, "`{}` has no attribute `{}`{}", info->name, label,
                                did_you_mean(label, info->argument_names()));
      return {kError};
    }
    const std::optional<Type> type = attribute ? type_of(*attribute) : kValue;
    if (!type || (found && found->type != *type)) {
      context.diagnostics.error(span, "`{}` {}", label,
                                type
                                    ? "differs in type among these operators; list the ones that are meant as `{A | B}`"
                                    : "is of a type that rules cannot read; accept it with `..`");
      return {kError};
    }
    if (!found) context.refer(span, [&] { return describe(*info, label); });
    found = {*type, attribute};
  }
  if (!found) context.diagnostics.error(span, "no operator has an attribute `{}`", label);
  return found.value_or(Named{kError});
}

Expression ExpressionChecker::read_attribute(Expression op, const std::string& name, ir::AttributeType type,
                                             Span span) {
  Expression read =
      call("_attribute", span, {std::move(op), literal(kString, name, span), integer(ir::index(type), span)});
  if (!read.type.is_error()) read.type = type_of(type).value_or(kError).nullable();
  return read;
}

/// A value, or else a number, a list of numbers or a tensor, which the engine turns into a constant.
Expression ExpressionChecker::input(const Node& node) {
  Expression value = check(node);
  const Type type = value.type.required();
  const bool is_number =
      type.base == Base::integer || type.base == Base::real || type.base == Base::dim || type.base == Base::boolean;
  if ((is_number && type.depth <= 1) || type == kNone.list() || type == kTensor) return value;
  return convert(std::move(value), kValue);
}

Expression ExpressionChecker::build(const Node& node, const Callee& callee, Expression kind, const OutputHint* hint) {
  require_building(node.span);
  check_arguments(callee, node, false);
  std::vector<Expression> operands{std::move(kind)};
  std::vector<plan::Argument> roles;
  const auto add = [&](Role role, Expression value, std::string name = {}) {
    roles.push_back({role, std::move(name)});
    operands.push_back(std::move(value));
  };
  if (hint != nullptr) add(hint->role, hint->value);
  for (const Node& argument : node.arguments()) {
    if (argument.form == Form::spread) {
      add(Role::spread, check(argument[0], kValue.list()));
    } else if (argument.form == Form::rest && argument.text.empty()) {
      context.diagnostics.error(argument.span, "say which attributes: bind them as `..name` in the pattern");
    } else if (argument.form == Form::rest) {
      add(Role::rest, check({Form::name, argument.span, argument.text}, kRest.nullable()));
    } else if (argument.form != Form::labelled) {
      add(Role::input, input(argument));
    } else if (argument.text == "outputs" && !callee.operators.empty() &&
               !callee.operators[0]->attribute_type("outputs")) {
      add(Role::outputs, check(argument[0], kInt));
    } else if (!callee.operators.empty() &&
               callee.operators[0]->attribute_type(argument.text) == ir::AttributeType::graph) {
      add(Role::named, subgraph(argument[0]), argument.text);
    } else if (const Named named = resolve_named(callee, argument); named.type == kValue) {
      add(Role::named, input(argument[0]), argument.text);
    } else {
      Expression value = check(argument[0]);
      if (value.type == kBool && named.type == kInt) value = call("int", value.span, {value});
      const bool may_be_absent = value.type == kNone || value.type == named.type.nullable();
      add(Role::named, convert(std::move(value), may_be_absent ? named.type.nullable() : named.type), argument.text);
    }
  }
  Expression built = combine(plan::Op::build, kOperator, node.span, std::move(operands));
  built.arguments = std::move(roles);
  built.builds = true;
  return built;
}

}  // namespace regraft::grammar::check
