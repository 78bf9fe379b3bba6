// Placements and partitions. Each becomes one rule that tries its lines in turn, so whatever runs, explains or
// verifies a rule can do the same for these.
#include "grammar/check/declarations.hpp"
#include "grammar/check/patterns.hpp"
#include "grammar/schedule.hpp"

namespace regraft::grammar::check {
namespace {

using plan::Action;
using plan::Op;

class PlacementChecker {
 public:
  PlacementChecker(const Module& module, const syntax::Rule& placement, plan::Rule& checked, Context& context)
      : module_(module), placement_(placement), checked_(checked), context_(context) {}

  void check() {
    if (!placement_.seeds.empty()) check_seed(placement_.seeds.front());
    if (placement_.seeds.size() > 1) error(placement_.seeds[1].variable.span, "a placement has at most one `for` line");

    ExpressionChecker e(context_, module_, checked_.slots, Building::forbidden);
    const Expression root = e.new_slot("", kOperator, placement_.name.span);
    declare_variables(e);
    for (const syntax::Conversion& conversion : placement_.conversions) {
      const std::string& name = conversion.name.text;
      if ((name != "into" && name != "back") || e.conversions.contains(name) ||
          conversion.parameter.form != Form::name) {
        error(conversion.name.span, "expected `into(x) = …` and `back(x) = …`, once each");
      } else {
        e.conversions.emplace(name, check_conversion(conversion));
      }
    }
    if (e.conversions.size() < 2)
      return error(placement_.name.span, "a placement needs `into(x) = …` and `back(x) = …`");

    plan::Step offers{Action::either, placement_.name.span};
    for (const syntax::Claim& line : placement_.lines) {
      if (line.name.text == "cost") {
        checked_.costs.push_back(check_claim(module_, line, Stance::cost, context_));
      } else if ((line.name.text != "must" && line.name.text != "may") || line.result.empty()) {
        error(line.name.span, "expected `must`, `may` or `cost`, a pattern, and `=>`");
      } else {
        offers.branches.push_back(check_offer(line, root, e));
        offers.span = line.result.back().span;
      }
    }
    if (offers.branches.empty()) error(placement_.name.span, "a placement needs a `must` or a `may` line");
    checked_.steps.push_back(std::move(offers));
    if (module_.is_root) e.warn_of_unused();
  }

 private:
  void error(Span span, std::string_view message) { context_.diagnostics.error(span, "{}", message); }

  /// The variable of the `for` line is one more parameter, which the engine sets.
  void declare_variables(ExpressionChecker& e) {
    checked_.parameters = declare_parameters(placement_, e);
    if (!placement_.seeds.empty()) {
      const syntax::Name& name = placement_.seeds.front().variable;
      e.declare(name,
                {Op::parameter, variable_type_, name.span, static_cast<std::uint32_t>(checked_.parameters.size())});
    }
    // No one line need use them.
    for (const Binding& binding : e.scope.bindings) e.mark_used(binding);
  }

  void check_seed(const syntax::Seed& seed) {
    const Span span = seed.result.front().span;
    plan::Rule query{"around", "", seed.variable.span, placement_.fidelity};
    ExpressionChecker e(context_, module_, query.slots, Building::forbidden);
    Patterns(e, query.steps).match_query(seed.pattern, seed.guards, e.new_slot("", kOperator, seed.pattern.span));
    Expression values = e.check(seed.result.front());
    variable_type_ = values.type.element();
    const bool is_plain = variable_type_.base >= Base::boolean && variable_type_.base <= Base::dtype;
    if (!values.type.is_error() && (!values.type.is_list() || values.type.optional || !is_plain))
      error(span, "expected a list of bools, ints, floats, strings or dtypes, or of lists of those");
    query.steps.push_back({Action::check, span, 0, e.call("_answer", span, {std::move(values)})});
    finish_query(query, module_, e);
    checked_.seed = static_cast<int>(context_.program.queries.size());
    context_.program.queries.push_back(std::move(query));
  }

  /// The body, with what the engine needs around it: it converts a value at most once, beside its producer, and hears
  /// of each conversion.
  std::uint32_t check_conversion(const syntax::Conversion& conversion) {
    const Span span = conversion.name.span;
    const bool is_into = conversion.name.text == "into";
    plan::Function function{{conversion.name.text, {kValue}, kValue}, span};
    ExpressionChecker e(context_, module_, function.slots, Building::allowed);
    const Expression x = e.new_slot(conversion.parameter.text, kValue, span);
    declare_variables(e);
    e.declare({conversion.parameter.text, conversion.parameter.span}, x);
    const auto unless_absent = [&](const Expression& value, Expression there, Expression absent) {
      return combine(Op::conditional, kValue, span,
                     {combine(Op::present, kBool, span, {value}), std::move(there), std::move(absent)});
    };
    Expression body = e.sequence(conversion.body, [&](const Node& last) { return e.check(last, kValue); });
    if (is_into) body = e.within(e.call("_step_to", span, {x}), std::move(body));
    body = e.call("_note_conversion", span, {x, std::move(body), literal(kBool, is_into, span)});
    if (is_into) {
      const Expression known = e.new_slot("known", kValue, span);
      body = let(known, e.call("_second_form", span, {x}), unless_absent(known, known, std::move(body)));
    }
    function.body = unless_absent(x, std::move(body), x);
    if (module_.is_root) e.warn_of_unused();
    context_.program.functions.push_back(std::move(function));
    return context_.program.functions.size() - 1;
  }

  plan::Steps check_offer(const syntax::Claim& line, const Expression& root, ExpressionChecker& e) const {
    const Span span = line.name.span;
    const std::size_t outer = e.scope.bindings.size();
    plan::Rule offer;
    Patterns patterns(e, offer.steps);
    const std::vector<Expression> roots = patterns.match_roots({line.pattern}, root);
    patterns.guards(line.guards);
    offer.steps.push_back(
        {Action::check, span, 0, e.call("_offer", span, {literal(kBool, line.name.text == "must", span)})});
    offer.steps.push_back(check_replacement(roots, line.result, e));
    e.scope.bindings.resize(outer);
    if (!context_.diagnostics.has_errors()) {
      protect_broadcasts(offer, context_.program);
      schedule(offer);
    }
    return std::move(offer.steps);
  }

  const Module& module_;
  const syntax::Rule& placement_;
  plan::Rule& checked_;
  Context& context_;
  Type variable_type_;
};

bool has_one_output(const ir::Schema* schema) {
  return schema->outputs.size() == 1 && schema->outputs[0].arity == ir::Arity::one;
}

bool can_hold_a_group(const ir::Schema* schema) {
  const auto is_variadic = [](const std::vector<ir::Port>& ports) {
    return ports.size() == 1 && ports[0].arity == ir::Arity::variadic;
  };
  const auto is_needless = [](const ir::AttributeSchema& other) { return !other.required; };
  return schema->traits.has(ir::Trait::calls_subgraph) && is_variadic(schema->inputs) && is_variadic(schema->outputs) &&
         !schema->attributes.empty() && schema->attributes[0].type == ir::AttributeType::graph &&
         std::all_of(schema->attributes.begin() + 1, schema->attributes.end(), is_needless);
}

Expression check_holder(const Module& module, const syntax::Rule& partition, Context& context) {
  const auto is_into = [](const syntax::Claim& line) { return line.name.text == "into"; };
  const auto line = std::ranges::find_if(partition.lines, is_into);
  if (std::ranges::count_if(partition.lines, is_into) != 1 || !line->guards.empty() ||
      (line->pattern.form != Form::name && line->pattern.form != Form::member)) {
    context.diagnostics.error(partition.name.span, "a partition needs one line `into OPERATOR;`");
    return invalid(partition.name.span);
  }
  const Span span = line->pattern.span;
  const OperatorInfo* info = context.require_operator(module, line->pattern);
  if (info == nullptr) return invalid(span);
  if (!std::ranges::all_of(info->versions, can_hold_a_group)) {
    context.diagnostics.error(
        span, "declare it as `op {}(inputs...: value, body: graph) -> (outputs...: value) {{ pure; calls_subgraph; }}`",
        info->name);
  }
  return context.kind_of(*info, span);
}

}  // namespace

/// `into` or `back` of a value, of each value in a list, or of each output of the operator that replaces the root.
Expression ExpressionChecker::conversion(const Node& node, const OutputHint* hint) {
  const std::uint32_t index = conversions.find(node[0].text)->second;
  context.refer(node[0].span, [&] {
    const plan::Function& function = context.program.functions[index];
    return Symbol{Symbol::Role::function, function.name, function.name + "(x: value) -> value", "", function.span};
  });
  if (node.arguments().size() != 1) {
    context.diagnostics.error(node.span, "`{}` takes one argument", node[0].text);
    return invalid(node.span);
  }
  const OperatorInfo* built = node[1].form == Form::call ? context.find_operator(*scope.module, node[1][0]) : nullptr;
  const bool may_have_several = built == nullptr || !std::ranges::all_of(built->versions, has_one_output);
  Expression value = check(node[1], hint);
  if (value.op == Op::build && hint != nullptr && may_have_several) value = call("outputs", node.span, {value});
  if (value.type == kTensor) value = call("constant", node.span, {value});
  const auto converted = [&](Expression one) {
    return apply(Op::function, index, kValue, node.span, {std::move(one)}, true);
  };
  if (!value.type.is_list()) return converted(convert(std::move(value), kValue));
  const Expression element = new_slot("", kValue, node.span);
  return combine(Op::map, kValue.list(), node.span, {convert(std::move(value), kValue.list()), converted(element)},
                 element.index);
}

void check_placement(const Module& module, const syntax::Rule& placement, plan::Rule& checked, Context& context) {
  PlacementChecker(module, placement, checked, context).check();
}

/// It answers with the kind of the operator that is to hold the group.
void check_partition(const Module& module, const syntax::Rule& partition, plan::Rule& checked, Context& context) {
  ExpressionChecker e(context, module, checked.slots, Building::forbidden);
  const Expression root = e.new_slot("", kOperator, partition.name.span);
  checked.parameters = declare_parameters(partition, e);
  const Expression holder = check_holder(module, partition, context);
  plan::Step lines{Action::either, partition.name.span};
  for (const syntax::Claim& line : partition.lines) {
    if ((line.name.text != "accepts" && line.name.text != "into") || !line.result.empty())
      context.diagnostics.error(line.name.span, "expected `accepts PATTERN;` or `into OPERATOR;`");
    if (line.name.text != "accepts") continue;
    const std::size_t outer = e.scope.bindings.size();
    Patterns(e, lines.branches.emplace_back()).match_query(line.pattern, line.guards, root);
    e.scope.bindings.resize(outer);
  }
  if (lines.branches.empty() || !partition.conversions.empty() || !partition.seeds.empty())
    context.diagnostics.error(partition.name.span, "a partition has `accepts` lines, an `into` line, and tests");
  checked.steps.push_back(std::move(lines));
  checked.steps.push_back({Action::check, holder.span, 0, e.call("_answer", holder.span, {holder})});
  if (module.is_root) e.warn_of_unused();
  if (!context.diagnostics.has_errors()) schedule(checked);
}

}  // namespace regraft::grammar::check
