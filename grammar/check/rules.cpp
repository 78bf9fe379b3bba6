// A rule: its parameters, roots, guards and replacement.
#include "grammar/check/declarations.hpp"
#include "grammar/check/patterns.hpp"
#include "grammar/schedule.hpp"

namespace regraft::grammar::check {
namespace {

using plan::Op;

plan::Parameter declare_parameter(const syntax::Parameter& parameter, std::size_t position, ExpressionChecker& e) {
  const Type type = e.context.resolve_type(parameter.type);
  const bool comes_from_a_graph = type.base >= Base::dim && type.base != Base::kind;
  if (comes_from_a_graph || type.depth > 1 || type.optional || parameter.arity != Form::absent) {
    e.context.diagnostics.error(parameter.type.span,
                                "a rule's parameter is a bool, int, float, string, dtype or kind, or a list of one");
  }
  Expression value{Op::parameter, type, parameter.name.span, static_cast<std::uint32_t>(position)};
  if (parameter.fallback) value.operands.push_back(e.check(parameter.fallback, type));
  e.declare(parameter.name, std::move(value));
  return {parameter.name.text, type, !parameter.fallback};
}

/// Replaces one root, or the siblings of one `each`.
Expression replace(const Expression& root, const Node& node, ExpressionChecker& e) {
  const Span span = node.span;
  const OutputHint hint{Role::replaces, root};
  Expression result = e.check(node, root.type == kOperator ? &hint : nullptr);
  if (root.type == kOperator && (result.type == kInt || result.type == kFloat)) {
    result =
        e.call("tensor", span, {e.call("dtype", span, {root}), e.list_of({}, span, kInt), e.list_of({result}, span)});
  }
  if (result.type == kTensor) result = e.call("constant", span, {result});
  if (root.type.is_list() || result.type.is_list()) {
    result = e.convert(std::move(result), kValue.list());
  } else if (result.type != kOperator) {
    result = e.convert(std::move(result), kValue);
  }
  return e.call("_replace", span, {root, std::move(result), literal(kBool, false, span)});
}

/// With one root a tuple gives its outputs. With several, it gives one result for each root in turn.
Expression replace_roots(std::span<const Expression> roots, const Node& node, ExpressionChecker& e) {
  if (roots.size() == 1 || node.form != Form::tuple) return replace(roots.front(), node, e);
  if (node.children.size() > roots.size() || node.children.empty()) {
    e.context.diagnostics.error(node.span, "{} results for {} roots; give one root's outputs as a list",
                                node.children.size(), roots.size());
    return invalid(node.span);
  }
  Expression all = replace(roots[0], node[0], e);
  for (std::size_t at = 1; at < node.children.size(); ++at) {
    all = e.bounded(combine(Op::conjunction, kBool, node.span, {std::move(all), replace(roots[at], node[at], e)}));
  }
  return all;
}

}  // namespace

std::vector<plan::Parameter> declare_parameters(const syntax::Rule& rule, ExpressionChecker& e) {
  std::vector<plan::Parameter> declared;
  for (const syntax::Parameter& parameter : rule.parameters)
    declared.push_back(declare_parameter(parameter, declared.size(), e));
  return declared;
}

plan::Step check_replacement(std::span<const Expression> roots, const syntax::Nodes& result, ExpressionChecker& e) {
  e.building = Building::allowed;
  Expression value = e.sequence(result, [&](const Node& last) { return replace_roots(roots, last, e); });
  e.building = Building::forbidden;
  return {plan::Action::rewrite, result.back().span, 0, std::move(value)};
}

plan::Rule check_rule(const Module& module, const syntax::Rule& rule, Context& context) {
  plan::Rule checked{rule.name.text, rule.doc, rule.name.span, rule.fidelity};
  checked.is_required = rule.is_required;
  checked.strategy = rule.strategy;
  if (rule.strategy != Strategy::rule) {
    (rule.strategy == Strategy::placement ? check_placement : check_partition)(module, rule, checked, context);
    return checked;
  }
  if (rule.priority) checked.priority = small_integer(rule.priority, context.diagnostics);
  ExpressionChecker e(context, module, checked.slots, Building::forbidden);
  const Expression root = e.new_slot("", kOperator, rule.roots.front().span);
  checked.parameters = declare_parameters(rule, e);

  Patterns patterns(e, checked.steps);
  const std::vector<Expression> roots = patterns.match_roots(rule.roots, root);
  patterns.guards(rule.guards);
  checked.steps.push_back(check_replacement(roots, rule.result, e));
  if (module.is_root) e.warn_of_unused();
  if (!context.diagnostics.has_errors()) {
    protect_broadcasts(checked, context.program);
    schedule(checked);
  }
  return checked;
}

void check_pattern(const Module& module, const syntax::Pattern& pattern, Context& context) {
  plan::Slots slots;
  plan::Steps steps;
  ExpressionChecker e(context, module, slots, Building::forbidden);
  Patterns(e, steps).expand(module, pattern, {e.new_slot("", kOperator)}, pattern.name.span);
  if (module.is_root) e.warn_of_unused();
}

}  // namespace regraft::grammar::check
