// Patterns that match one operator: its kind, its attributes and its inputs.
#include <fmt/ranges.h>

#include "grammar/check/patterns.hpp"

namespace regraft::grammar::check {
namespace {

using plan::Action;

bool any_version_has(const Callee& callee, ir::Trait trait) {
  return std::ranges::any_of(callee.operators, [&](const OperatorInfo* info) {
    return std::ranges::any_of(info->versions, [&](const ir::Schema* schema) { return schema->traits.has(trait); });
  });
}

bool is_spread(const Node& node) { return node.form == Form::spread; }

}  // namespace

Expression Patterns::match_operator(const Node& node, const Scrutinee& subject) {
  const Node& head = node[0];
  const bool is_function = head.form == Form::name && (e_.context.builtins.contains(head.text) ||
                                                       e_.context.functions.find(*e_.scope.module, head.text, head.span,
                                                                                 e_.context.diagnostics) != nullptr);
  if (is_function) {
    compare(node, e_.check(node), subject);
    return subject.value;
  }
  Expression op = subject.value.type == kOperator ? subject.value
                                                  : add(Action::let, e_.call("_producer", head.span, {subject.value}));
  tracked_.push_back({op});
  const std::span<const Node> arguments = node.arguments();
  const auto inputs =
      arguments.first(std::ranges::find_if(arguments,
                                           [](const Node& argument) {
                                             return argument.form == Form::labelled || argument.form == Form::rest;
                                           }) -
                      arguments.begin());

  // The arguments of an unknown operator still bind their names, or each use of one would be another error.
  const Callee callee = match_kind(head, op).value_or(Callee{});
  e_.check_arguments(callee, node, true);
  match_attributes(node, callee, op, std::ranges::any_of(inputs, is_spread) ? INT32_MAX : inputs.size());
  match_inputs(node, inputs, callee, op);
  return op;
}

std::optional<Callee> Patterns::match_kind(const Node& node, const Expression& op) {
  const Module& module = *e_.scope.module;
  if (node.form == Form::any_operator) {
    require(e_.call("_is_declared", node.span, {op}));
    if (e_.scope.find(node.text) != nullptr) {
      require(e_.call("_is", node.span, {op, e_.check(node)}));
    } else {
      e_.declare({node.text, node.span}, add(Action::note, e_.call("kind", node.span, {op})));
    }
    return Callee{e_.context.visible_operators(module), true};
  }
  Callee callee;
  std::vector<Expression> kinds;
  for (const Node& name : node.form == Form::operators ? std::span(node.children) : std::span(&node, 1)) {
    if (name.form != Form::name && name.form != Form::member) {
      e_.context.diagnostics.error(name.span, "expected an operator");
      return std::nullopt;
    }
    const OperatorInfo* info = e_.context.find_operator(module, name);
    if (info == nullptr) {
      std::vector<std::string> patterns;
      e_.context.patterns.list(module, patterns);
      e_.context.require_operator(module, name, std::move(patterns));
      return std::nullopt;
    }
    callee.operators.push_back(info);
    kinds.push_back(e_.context.kind_of(*info, name.span));
  }
  require(kinds.size() == 1 ? e_.call("_is", node.span, {op, kinds[0]})
                            : e_.call("_is_one_of", node.span, {op, e_.list_of(kinds, node.span)}));
  return callee;
}

void Patterns::match_attributes(const Node& node, const Callee& callee, const Expression& op, std::size_t input_count) {
  std::vector<std::string> names;
  const Node* rest = nullptr;
  for (const Node& argument : node.arguments()) {
    if (argument.form == Form::labelled) names.push_back(argument.text);
    if (argument.form == Form::rest) rest = &argument;
  }
  const Expression count = integer(input_count, node.span);
  const Expression named = literal(kString, fmt::format("{}", fmt::join(names, " ")), node.span);
  if (rest == nullptr || input_count != INT32_MAX) {
    require(e_.call("_has_only", node.span, {op, count, named, literal(kBool, rest != nullptr, node.span)}));
  }
  for (const Node& argument : node.arguments()) {
    if (argument.form != Form::labelled) continue;
    const ExpressionChecker::Named found =
        callee.operators.empty() ? ExpressionChecker::Named{kError} : e_.resolve_named(callee, argument);
    Expression value = invalid(argument.span);
    if (found.attribute) {
      value = e_.read_attribute(op, argument.text, *found.attribute, argument.span);
    } else if (found.type == kValue) {
      value = e_.call("_named_input", argument.span, {op, literal(kString, argument.text, argument.span)});
    }
    match(argument[0], {add(Action::let, std::move(value)), true, fmt::format("`{}`", argument.text)});
  }
  if (rest != nullptr && !rest->text.empty()) {
    match({Form::name, {rest->span.begin + 2, rest->span.end}, rest->text},
          {add(Action::note, e_.call("_rest", rest->span, {op, count, named}))});
  }
}

void Patterns::match_inputs(const Node& node, std::span<const Node> inputs, const Callee& callee,
                            const Expression& op) {
  if (std::ranges::any_of(inputs, is_spread)) {
    const Expression all = e_.call("inputs", node.span, {op});
    if (inputs.size() == 1) return match_spread(inputs[0], all);
    return match_list(inputs, node.span, {add(Action::note, all), false, "inputs"});
  }
  std::optional<Expression> order;
  if (inputs.size() == 2 &&
      (any_version_has(callee, ir::Trait::commutative) || any_version_has(callee, ir::Trait::commutative_in_value))) {
    order = add(Action::loop, e_.call("_orders", node.span, {op}), "order");
  }
  std::vector<Expression> values;
  for (const Node& input : inputs) {
    const Expression position = integer(values.size(), input.span);
    values.push_back(add(Action::note, order ? e_.call("_commuted", input.span, {op, position, *order})
                                             : e_.call("_input", input.span, {op, position})));
  }
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    match(inputs[position], {values[position], true, fmt::format("input {}", position)});
  }
  // Which inputs the replacement keeps is not known yet; `protect_broadcasts` narrows or drops this step.
  if (inputs.size() > 1 && !is_scouting_ && any_version_has(callee, ir::Trait::elementwise)) {
    require(e_.call("_keeps_shape", node.span, {op, e_.list_of(values, node.span)}));
  }
}

}  // namespace regraft::grammar::check
