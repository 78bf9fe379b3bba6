// The roots of a rule: how each one after the first is found, and the siblings that `each` gathers.
#include "grammar/check/patterns.hpp"

namespace regraft::grammar::check {
namespace {

using plan::Action;

/// Whether the pattern binds an operator's kind, inputs and attributes whole, so that its repeat is an equal operator.
bool fixes_operator(const Node& node) {
  const auto is_variable = [](const Node& name) { return name.form == Form::name && name.text != "_"; };
  return node.form == Form::call && node[0].form != Form::operators && node[0].text != "_" &&
         std::ranges::all_of(node.arguments(), [&](const Node& argument) {
           if (argument.form == Form::rest) return !argument.text.empty() && argument.text != "_";
           return is_variable(argument.form == Form::spread ? argument[0] : argument);
         });
}

template <class Visit>
void for_each_name(const Node& node, const Visit& visit) {
  if (node.form == Form::name || node.form == Form::rest || node.form == Form::any_operator) visit(node.text);
  for (const Node& child : node.children) for_each_name(child, visit);
}

}  // namespace

std::vector<Expression> Patterns::match_roots(const syntax::Nodes& roots, const Expression& first) {
  std::vector<Expression> found;
  for (const Node& root : roots) {
    if (root.form == Form::each) {
      found.push_back(match_siblings(root, first, found.empty()));
    } else if (root.form == Form::each_for) {
      if (found.empty())
        e_.context.diagnostics.error(root.span, "an earlier root must bind the list that this goes over");
      found.push_back(match_each_for(root, first));
    } else if (found.empty()) {
      match(root, {first});
      found.push_back(first);
    } else {
      found.push_back(match_later_root(root, roots.front(), found));
    }
  }
  check_sole(0);
  return found;
}

void Patterns::match_query(const Node& pattern, const syntax::Nodes& conditions, const Expression& subject) {
  is_scouting_ = true;
  match(pattern, {subject});
  check_sole(0);
  guards(conditions);
}

void Patterns::check_sole(std::size_t from) {
  std::vector<Expression> matched;
  for (const Tracked& item : tracked_) {
    if (!item.must_be_sole) matched.push_back(item.value);
  }
  for (const Tracked& item : std::span(tracked_).subspan(from)) {
    if (item.must_be_sole)
      require(e_.call("_is_sole", item.value.span, {item.value, e_.list_of(matched, item.value.span, kOperator)}));
  }
  tracked_.resize(from);
}

Expression Patterns::match_later_root(const Node& node, const Node& first_node, std::span<const Expression> earlier) {
  // A name on the left of `@` that is already bound leads straight to the operator.
  std::optional<Expression> op;
  if (node.is(Form::binary, "@")) {
    for_each_name(node[0], [&](const std::string& name) {
      const Binding* bound = e_.scope.find(name);
      if (op || bound == nullptr || (bound->value.type.base != Base::value && bound->value.type != kOperator)) return;
      Expression value = bound->value;
      if (value.type.is_list()) value = e_.call("at", node.span, {value, integer(0, node.span)});
      op = add(Action::let, value.type == kOperator ? value : e_.call("_owner", node[0].span, {value}));
    });
  }
  if (op) {
    match(node, {*op});
    return *op;
  }

  const Node& body = node.unnamed();
  const bool is_named = body.form == Form::call && e_.context.patterns.find(*e_.scope.module, body[0].text, body.span,
                                                                            e_.context.diagnostics) != nullptr;
  if (!is_named && first_node.form != Form::each && fixes_operator(body) &&
      syntax::dump(body) == syntax::dump(first_node.unnamed())) {
    const Expression duplicate = add(Action::loop, e_.call("_duplicates", node.span, {earlier.front()}));
    tracked_.push_back({duplicate});
    for_each_name(body, [&](const std::string& name) {
      if (const Binding* bound = e_.scope.find(name)) e_.mark_used(*bound);
    });
    for (const Node* named = &node; named != &body; named = &(*named)[1]) {
      match({Form::binary, named->span, "@", {(*named)[0], {Form::name, named->span, "_"}}}, {duplicate});
    }
    return duplicate;
  }

  const auto anchor = find_anchor(node);
  const Expression root = earlier.front().type.is_list()
                              ? e_.call("at", node.span, {earlier.front(), integer(0, node.span)})
                              : earlier.front();
  const Expression candidate =
      anchor ? add(Action::loop,
                   e_.call("_readers", node.span, {anchor->first.value, integer(anchor->second, node.span), root}))
             : invalid(node.span);
  for (const Expression& other : earlier) {
    require(other.type.is_list() ? e_.call("invert", node.span, {e_.call("contains", node.span, {other, candidate})})
                                 : e_.call("differ", node.span, {candidate, other}));
  }
  match(node, {candidate});
  return candidate;
}

/// The bound value that the pattern reads most directly, and how many operators lie between.
std::optional<std::pair<Binding, int>> Patterns::find_anchor(const Node& node) {
  std::optional<std::pair<Binding, int>> best;
  for (const Binding& binding : e_.scope.bindings) {
    if (!binding.value.type.is_node() || binding.presence != Presence::always) continue;
    const std::optional<int> depth = depth_of(node, binding.name, *e_.scope.module);
    if (depth > 0 && (!best || *depth < best->second)) best = {binding, *depth};
  }
  const auto is_invalid = [](const Binding& binding) { return binding.value.type.is_error(); };
  if (!best && std::ranges::none_of(e_.scope.bindings, is_invalid)) {
    e_.context.diagnostics.error(
        node.span, "this must share a value with what is matched before it, or there is no way to find it");
  }
  return best;
}

/// The most operators between the pattern's result and a value that it always matches.
std::optional<int> Patterns::depth_of(const Node& node, const std::string& name, const Module& module, int nesting) {
  constexpr int kMostNesting = 8;
  if (node.form == Form::name) return node.text == name ? std::optional(0) : std::nullopt;
  if (node.is(Form::binary, "|")) {
    const std::optional<int> left = depth_of(node[0], name, module, nesting);
    const std::optional<int> right = depth_of(node[1], name, module, nesting);
    return left && right ? std::max(left, right) : std::nullopt;
  }
  if (node.form == Form::optional || nesting > kMostNesting) return std::nullopt;
  const bool is_call = node.form == Form::call;
  const auto* named =
      is_call ? e_.context.patterns.find(module, node[0].text, node.span, e_.context.diagnostics) : nullptr;
  for (std::size_t at = is_call ? 1 : 0; at < node.children.size(); ++at) {
    const std::optional<int> inner = depth_of(node[at], name, module, nesting);
    if (!inner) continue;
    if (named == nullptr) return *inner + (is_call ? 1 : 0);
    if (at > named->item->parameters.size()) continue;
    const std::optional<int> outer =
        depth_of(named->item->body, named->item->parameters[at - 1].text, *named->module, nesting + 1);
    if (outer) return *inner + *outer;
  }
  return std::nullopt;
}

void Patterns::match_sibling(const Node& node, const Expression& op) {
  const std::size_t tracked_outside = tracked_.size();
  match(node[0], {op});
  check_sole(tracked_outside);
  if (node[2]) guard(node[2]);
}

/// Those that `sharing` names, or else the first value that the pattern binds.
std::vector<Binding> Patterns::shared_bindings(const Node& node, std::size_t outer) {
  std::vector<Binding> shared;
  if (!node[1]) {
    for (const Binding& binding : std::span(e_.scope.bindings).subspan(outer)) {
      if (binding.value.type == kValue && depth_of(node[0], binding.name, *e_.scope.module) > 0) return {binding};
    }
    return shared;
  }
  for (const Node& name : node[1].form == Form::tuple ? std::span(node[1].children) : std::span(&node[1], 1)) {
    const Binding* binding = name.form == Form::name ? e_.scope.find(name.text) : nullptr;
    if (binding == nullptr) {
      e_.context.diagnostics.error(name.span, "expected a name that the pattern binds");
    } else {
      shared.push_back(*binding);
    }
  }
  return shared;
}

Expression Patterns::match_siblings(const Node& node, const Expression& root, bool is_first) {
  const Span span = node.span;
  if (is_first) {
    // The root is matched once on its own, to learn the values that its siblings must share.
    const std::size_t outer = e_.scope.bindings.size();
    is_scouting_ = true;
    match_sibling(node, root);
    is_scouting_ = false;
    const std::vector<Binding> shared = shared_bindings(node, outer);
    e_.scope.bindings.resize(outer);
    e_.scope.bindings.insert(e_.scope.bindings.end(), shared.begin(), shared.end());
  } else if (node[1]) {
    e_.context.diagnostics.error(node[1].span,
                                 "these siblings share what is already bound, so `sharing` is not needed");
  }
  const auto anchor = find_anchor(node[0]);
  const Expression shared = anchor ? anchor->first.value : invalid(span);
  if (is_first) require(e_.call("_is_new_group", span, {root, shared}));

  Expression readers = e_.call("_readers", span, {shared, integer(anchor ? anchor->second : 0, span), root});
  std::vector<Binding> columns = gather(std::move(readers), [&](const Expression& member) {
    match_sibling(node, member);
    return node[3] ? std::vector{add(Action::let, e_.check(node[3], kInt)), member} : std::vector{member};
  });
  require(e_.call("_close_group", span, {columns.back().value, shared}));

  if (node[3]) {
    const Expression order =
        add(Action::note, e_.call("_order_by", span, {columns[columns.size() - 2].value}), "order");
    for (Binding& column : columns)
      column.value = add(Action::note, e_.call("pick", span, {column.value, order}), column.name);
  }
  declare_columns(columns);
  return columns.back().value;
}

}  // namespace regraft::grammar::check
