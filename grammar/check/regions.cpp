// The expressions that build a subgraph, or that build in another region than the root's.
#include "grammar/check/expressions.hpp"

namespace regraft::grammar::check {

Expression ExpressionChecker::within(Expression step, Expression body) {
  const Span span = body.span;
  const Expression region = new_slot("region", kInt, span);
  return let(region, std::move(step), call("_step_back", span, {region, std::move(body)}));
}

/// A value, an operator or a list, as the results of a subgraph.
Expression ExpressionChecker::results(const Node& node) {
  Expression value = check(node);
  if (value.type == kGraph) return value;
  if (value.type == kTensor) value = call("constant", node.span, {value});
  if (value.type == kOperator) value = call("outputs", node.span, {value});
  value = value.type.is_list() ? convert(std::move(value), kValue.list()) : list_of({value}, node.span, kValue);
  return call("_end_subgraph", node.span, {std::move(value)});
}

/// What is given for an attribute of type `graph`: a subgraph, or the results of a new one, with or without arguments.
Expression ExpressionChecker::subgraph(const Node& node) {
  const bool has_arguments = node.form == Form::subgraph;
  const std::size_t outer = scope.bindings.size();
  std::vector<std::pair<Expression, Expression>> arguments;
  for (const Node& argument : has_arguments ? node.arguments() : std::span<const Node>{}) {
    if (argument.form != Form::labelled) {
      context.diagnostics.error(argument.span, "expected `name: value`, where the argument has the type of that value");
      continue;
    }
    Expression like = check(argument[0]);
    if (like.type == kTensor) like = call("constant", argument.span, {like});
    arguments.emplace_back(new_slot(argument.text, kValue, argument.span),
                           call("_add_argument", argument.span,
                                {convert(std::move(like), kValue), literal(kString, argument.text, argument.span)}));
  }
  for (const auto& [slot, value] : arguments) {
    const std::string label = slots_[slot.index].name;
    declare({label, {slot.span.begin, static_cast<std::uint32_t>(slot.span.begin + label.size())}}, slot);
  }
  Expression body = results(has_arguments ? node[0] : node);
  scope.bindings.resize(outer);
  if (!context.program.calls(body, "_end_subgraph")) {
    if (has_arguments && body.type == kGraph) context.diagnostics.error(body.span, "expected the subgraph's results");
    return body;
  }
  for (auto& [slot, value] : arguments | std::views::reverse)
    body = bounded(let(slot, std::move(value), std::move(body)));
  return within(call("_step_in", node.span, {}), std::move(body));
}

/// `outside(built)` and `returning(subgraph, results)`, which are no functions, as they decide where an argument is
/// built.
std::optional<Expression> ExpressionChecker::region_form(const Node& node, const OutputHint* hint) {
  const Node& callee = node[0];
  const bool is_outside = callee.text == "outside";
  if ((!is_outside && callee.text != "returning") || context.find_operator(*scope.module, callee) != nullptr)
    return std::nullopt;
  if (node.arguments().size() != (is_outside ? 1 : 2)) {
    context.diagnostics.error(node.span, "`{}` takes {}", callee.text,
                              is_outside ? "what is to be built" : "a subgraph and its new results");
    return invalid(node.span);
  }
  if (is_outside) return within(call("_step_out", callee.span, {}), check(node[1], hint));
  Expression step = call("_step_in", callee.span, {check(node[1], kGraph)});
  Expression body = results(node[2]);
  if (body.type == kGraph && !context.program.calls(body, "_end_subgraph"))
    context.diagnostics.error(body.span, "expected the subgraph's results");
  return within(std::move(step), std::move(body));
}

}  // namespace regraft::grammar::check
