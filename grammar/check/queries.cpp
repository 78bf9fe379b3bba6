// Facts and the claims of targets: they match as rules do, but end in an answer.
#include "grammar/check/declarations.hpp"
#include "grammar/check/patterns.hpp"
#include "grammar/reach.hpp"
#include "grammar/schedule.hpp"

namespace regraft::grammar::check {
namespace {

using plan::Action;

plan::Step answer(Expression value, ExpressionChecker& e) {
  const Span span = value.span;
  return {Action::check, span, 0, e.call("_answer", span, {std::move(value)})};
}

/// An answer outlives the match that found it, so it cannot be a list or a part of the graph.
bool can_remember(Type type) {
  return type == kBool || type == kInt || type == kFloat || type == kDtype || type == kDim;
}

void include(const Module& module, const syntax::Name& name, plan::Target& target, Context& context) {
  const auto* found = context.targets.find(module, name.text, name.span, context.diagnostics);
  if (found == nullptr) {
    std::vector<std::string> known;
    context.targets.list(module, known);
    context.diagnostics.error(name.span, "no target above this one or in an imported file is called `{}`{}", name.text,
                              did_you_mean(name.text, known));
    return;
  }
  const plan::Target& other = context.program.targets[found->item];
  context.refer(name.span,
                [&] { return Symbol{Symbol::Role::group, name.text, "target " + name.text, other.doc, found->span}; });
  target.claims.insert(target.claims.end(), other.claims.begin(), other.claims.end());
}

/// `pipeline NAME;` and `opset N;`, which parse as claims do. The name is looked up when the target is chosen, so that
/// a file that wants only its claims need not import its rules.
bool take_preference(const syntax::Claim& line, plan::Target& target, Context& context) {
  if (line.name.text == "opset") {
    target.opset = small_integer(line.pattern, context.diagnostics);
  } else if (line.name.text == "pipeline") {
    target.pipeline = line.pattern.text;
    if (line.pattern.form != syntax::Form::name) context.diagnostics.error(line.pattern.span, "expected a name");
  } else {
    return false;
  }
  if (!line.guards.empty()) context.diagnostics.error(line.guards.front().span, "this line takes no guards");
  return true;
}

plan::Target check_target(const Module& module, const syntax::Target& target, Context& context) {
  plan::Target checked{target.name.text, target.doc, target.name.span};
  for (const syntax::Name& name : target.included) include(module, name, checked, context);
  for (const syntax::Claim& claim : target.claims) {
    if (take_preference(claim, checked, context)) continue;
    const auto stance = static_cast<Stance>(std::ranges::find(kStanceNames, claim.name.text) - kStanceNames.begin());
    if (stance >= Stance::fragile)
      context.diagnostics.error(claim.name.span, "expected `lacks`, `differs`, `slow` or `cost`");
    checked.claims.push_back({stance, check_claim(module, claim, stance, context)});
  }
  std::ranges::sort(checked.claims);
  checked.claims.erase(std::ranges::unique(checked.claims).begin(), checked.claims.end());
  return checked;
}

}  // namespace

void finish_query(plan::Rule& query, const Module& module, ExpressionChecker& e) {
  if (module.is_root) e.warn_of_unused();
  if (e.context.diagnostics.has_errors()) return;
  if (!externals_of(query, e.context.program).empty())
    e.context.diagnostics.error(query.span, "only a rule can call an `extern fn`");
  schedule(query);
}

int check_claim(const Module& module, const syntax::Claim& claim, Stance stance, Context& context) {
  plan::Rule query{claim.name.text, claim.doc, claim.name.span, Fidelity::rounding};
  ExpressionChecker e(context, module, query.slots, Building::forbidden);
  Patterns(e, query.steps).match_query(claim.pattern, claim.guards, e.new_slot("", kOperator, claim.pattern.span));
  if (claim.result.empty() == (stance == Stance::cost))
    context.diagnostics.error(claim.name.span, "a `cost` ends in `=> number`, and no other claim does");
  query.steps.push_back(answer(claim.result.empty()
                                   ? literal(kBool, true, claim.pattern.span)
                                   : e.sequence(claim.result, [&](const Node& last) { return e.check(last, kInt); }),
                               e));
  finish_query(query, module, e);
  context.program.queries.push_back(std::move(query));
  return static_cast<int>(context.program.queries.size() - 1);
}

void check_fact(const Module& module, const syntax::Function& fact, Context& context) {
  const CheckedFunction declared = context.check_function(module, fact, fact.name.span);
  const Span span = fact.name.span;
  const Type type = declared.signature.result;
  if (declared.signature.parameters != std::vector{kValue}) {
    context.diagnostics.error(span, "a fact is about one `value`");
    return;
  }
  if (!can_remember(type) && !type.is_error())
    context.diagnostics.error(fact.result.span, "a fact is a bool, int, float, dtype or dim");

  plan::Rule& query = context.program.queries[declared.index];
  ExpressionChecker e(context, module, query.slots, Building::forbidden);
  e.new_slot("", kOperator);
  const Expression subject = e.new_slot("", kValue, span);
  query.steps.push_back({Action::note, span, subject.index, e.call("_subject", span, {})});
  e.declare(fact.parameters[0].name, subject);
  if (!e.scope.bindings.empty()) e.mark_used(e.scope.bindings.back());
  const auto result = [&](const syntax::Nodes& statements) {
    return answer(e.sequence(statements, [&](const Node& last) { return e.check(last, type); }), e);
  };

  plan::Step cases{Action::either, span};
  for (const syntax::Case& line : fact.cases) {
    const std::size_t outer = e.scope.bindings.size();
    plan::Steps& steps = cases.branches.emplace_back();
    Patterns(e, steps).match_query(line.pattern, line.guards, subject);
    steps.push_back(result(line.result));
    e.scope.bindings.resize(outer);
  }
  query.steps.push_back(fact.body.empty() ? std::move(cases) : result(fact.body));
  finish_query(query, module, e);
}

void check_targets(const Module& module, Context& context) {
  std::vector<plan::Target>& targets = context.program.targets;
  for (const syntax::Target& target : module.file.targets) {
    targets.push_back(check_target(module, target, context));
    context.targets.declare(module, target.name, targets.size() - 1, context.diagnostics);
  }
  if (module.file.fragile.empty()) return;
  plan::Target everywhere{.span = module.file.fragile.front().name.span};
  for (const syntax::Claim& claim : module.file.fragile)
    everywhere.claims.push_back({Stance::fragile, check_claim(module, claim, Stance::fragile, context)});
  targets.push_back(std::move(everywhere));
}

}  // namespace regraft::grammar::check
