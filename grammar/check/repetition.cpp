// Patterns that repeat: over the elements of a list, over their readers, and down a chain.
#include <set>

#include "grammar/check/declarations.hpp"
#include "grammar/check/patterns.hpp"
#include "grammar/schedule.hpp"

namespace regraft::grammar::check {
namespace {

using plan::Action;

/// The kinds and the `..rest`s that the pattern names. All its repeats agree on those.
void add_shared_names(const Node& node, std::set<std::string>& names) {
  if ((node.form == Form::any_operator || node.form == Form::rest) && !node.text.empty() && node.text != "_")
    names.insert(node.text);
  for (const Node& child : node.children) add_shared_names(child, names);
}

bool calls(const Node& node, const std::string& name) {
  return (node.form == Form::call && node[0].is(Form::name, name)) ||
         std::ranges::any_of(node.children, [&](const Node& child) { return calls(child, name); });
}

}  // namespace

/// Returns a list for each name that an element binds, and then one for each thing that `match_one` returns. Elements
/// that do not match are left out.
std::vector<Binding> Patterns::gather(Expression list, const MatchOne& match_one) {
  const Span span = list.span;
  const std::size_t outer = e_.scope.bindings.size();
  const Expression element = e_.new_slot("", list.type.element(), span);
  std::vector<Binding> columns;
  plan::Steps body = nested([&] {
    const std::vector<Expression> extras = match_one(element);
    columns.assign(e_.scope.bindings.begin() + static_cast<std::ptrdiff_t>(outer), e_.scope.bindings.end());
    for (const Expression& extra : extras) columns.push_back({"", extra});
    for (Binding& column : columns)
      column.value = add(Action::let, e_.convert(column.value, column.value.type.required()));
    for (Binding& column : columns) {
      const Expression gathered = e_.new_slot(column.name, column.value.type.list(), span);
      assign(gathered, e_.call("_push", span, {gathered, column.value}));
      column.value = gathered;
    }
  });
  e_.scope.bindings.resize(outer);
  for (const Binding& column : columns) assign(column.value, e_.list_of({}, span));
  steps_->push_back({Action::gather, span, element.index, std::move(list), {std::move(body)}});
  return columns;
}

void Patterns::declare_columns(std::span<const Binding> columns) {
  for (const Binding& column : columns) {
    if (!column.name.empty()) e_.scope.bindings.push_back({column.name, column.value, Presence::always, column.places});
  }
}

/// Every element must match. Returns the list of what `match_one` returns, which is one thing.
Expression Patterns::repeat(const Node& pattern, const Expression& list, const MatchOne& match_one) {
  const Span span = pattern.span;
  std::set<std::string> shared;
  add_shared_names(pattern, shared);
  std::erase_if(shared, [&](const std::string& name) { return e_.scope.find(name) != nullptr; });
  if (!shared.empty()) {
    // The first element is matched once on its own, to learn what the others must agree with.
    std::vector<Binding>& bindings = e_.scope.bindings;
    const auto outer = std::ssize(bindings);
    const bool was_scouting = std::exchange(is_scouting_, true);
    match_one(add(Action::let, e_.call("at", span, {list, integer(0, span)})));
    is_scouting_ = was_scouting;
    const auto is_own = [&](const Binding& binding) { return !shared.contains(binding.name); };
    bindings.erase(std::remove_if(bindings.begin() + outer, bindings.end(), is_own), bindings.end());
  }
  const std::vector<Binding> columns = gather(list, match_one);
  require(e_.call("equal", span, {e_.call("len", span, {columns.back().value}), e_.call("len", span, {list})}),
          "the number of elements that match");
  declare_columns(columns);
  return columns.back().value;
}

void Patterns::match_repeated(const Node& pattern, const Expression& list) {
  repeat(pattern, list, [&](const Expression& element) {
    const std::size_t tracked_outside = tracked_.size();
    match(pattern, {element, element.type == kValue, "an element"});
    check_sole(tracked_outside);
    return std::vector{literal(kBool, true, pattern.span)};
  });
}

Expression Patterns::match_each_for(const Node& node, const Expression& root) {
  const Span span = node.span;
  const Node& variable = node[1];
  const Expression list = add(Action::let, e_.check(node[3], kValue.list()));
  const int depth = depth_of(node[0], variable.text, *e_.scope.module).value_or(0);
  if (depth == 0)
    e_.context.diagnostics.error(node[0].span, "this must read `{}`, or there is no way to find it", variable.text);
  return repeat(node[0], list, [&](const Expression& element) {
    const auto outer = std::ssize(e_.scope.bindings);
    e_.declare({variable.text, variable.span}, element);
    const Expression reader = add(Action::loop, e_.call("_readers", span, {element, integer(depth, span), root}));
    match_sibling(node, reader);
    if (variable.text != "_") e_.scope.bindings.erase(e_.scope.bindings.begin() + outer);
    return std::vector{reader};
  });
}

bool is_recursive(const syntax::Pattern& pattern) {
  const auto names_it = [&](const Node& node) { return calls(node, pattern.name.text); };
  return names_it(pattern.body) || std::ranges::any_of(pattern.guards, names_it);
}

/// A recursive pattern is a fact for each parameter, whose answer is what the body binds that to. So a chain is walked
/// once however many ask, and not on the stack. `pattern views(x) = Reshape(views(x), _) | x;` is as if written
///
///     fact x_of_views(v: value) -> value { Reshape(u, _) => x_of_views(u); x => x; }
std::vector<std::optional<Binding>> Patterns::ask_recursive(const Module& module, const syntax::Pattern& pattern,
                                                            const Scrutinee& subject, Span use) {
  Context& context = e_.context;
  std::deque<plan::Rule>& queries = context.program.queries;
  const Span span = pattern.name.span;
  // With no parameters there is still the question whether it matches.
  const std::size_t count = std::max<std::size_t>(pattern.parameters.size(), 1);
  const auto [entry, is_new] = context.recursive_patterns.try_emplace(&pattern, queries.size());
  const std::uint32_t first = entry->second;
  if (is_new) queries.insert(queries.end(), count, {pattern.name.text, pattern.doc, span, Fidelity::exact});
  for (std::size_t at = 0; at < count && is_new; ++at) {
    plan::Rule& query = queries[first + at];
    ExpressionChecker e(context, module, query.slots, Building::forbidden);
    e.new_slot("", kOperator);
    Patterns body(e, query.steps);
    const Expression value = body.add(Action::note, e.call("_subject", span, {}));
    const std::vector<std::optional<Binding>> bound = body.match_body(module, pattern, {value});
    body.check_sole(0);
    const Binding answer =
        bound.empty() ? Binding{.value = value} : bound[at].value_or(Binding{.value = invalid(span)});
    if (!answer.value.type.is_error() && (!answer.value.type.is_node() || answer.presence != Presence::always)) {
      context.diagnostics.error(pattern.parameters[at].span,
                                "a recursive pattern must always bind `{}`, and to a value", answer.name);
      continue;
    }
    body.require(e.call("_answer", span, {e.convert(answer.value, kValue)}));
    if (!context.diagnostics.has_errors()) protect_broadcasts(query, context.program);
    finish_query(query, module, e);
  }

  std::vector<std::optional<Binding>> bound;
  const Expression value = as_value(subject);
  for (std::size_t at = 0; at < count; ++at) {
    Expression answer = e_.call("_ask", use, {integer(first + at, use), value});
    if (!answer.type.is_error()) answer.type = kValue;
    answer = add(Action::let, std::move(answer));
    if (at < pattern.parameters.size()) bound.emplace_back(Binding{pattern.parameters[at].text, std::move(answer)});
  }
  return bound;
}

}  // namespace regraft::grammar::check
