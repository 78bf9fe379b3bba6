// Variables, constants, types, lists, alternatives, named patterns and guards.
#include "grammar/check/patterns.hpp"

#include <fmt/format.h>

#include "grammar/check/describe.hpp"

namespace regraft::grammar::check {
namespace {

using plan::Action;
using plan::Op;

Expression present(const Expression& value, Span span) { return combine(Op::present, kBool, span, {value}); }

Expression either_holds(Expression left, Expression right) {
  const Span span = right.span;
  return combine(Op::disjunction, kBool, span, {std::move(left), std::move(right)});
}

void collect_alternatives(const Node& node, std::vector<const Node*>& found) {
  if (!node.is(Form::binary, "|")) return found.push_back(&node);
  for (const Node& side : node.children) collect_alternatives(side, found);
}

bool is_gap(const Node& node) { return node.form == Form::spread || node.form == Form::rest; }

bool has_real(const Node& node) { return node.form == Form::real || std::ranges::any_of(node.children, has_real); }

Scrutinee placed(Scrutinee subject, Span span) {
  subject.value.span = span;
  return subject;
}

}  // namespace

Expression Patterns::match(const Node& node, const Scrutinee& outer) {
  const Nesting nesting(e_.context, node.span);
  if (!nesting || choices_ > kMostChoices) return invalid(node.span);
  const Scrutinee subject = placed(outer, node.span);
  const bool is_node = subject.value.type.is_node() || subject.value.type.is_error();
  Diagnostics& diagnostics = e_.context.diagnostics;
  if (node.form == Form::name && !literal_of(node, diagnostics)) {
    bind(node, subject, Presence::always);
  } else if (node.form == Form::optional) {
    match_optional(node[0], subject);
  } else if (node.is(Form::binary, "|")) {
    std::vector<const Node*> sides;
    collect_alternatives(node, sides);
    either(node.span, sides.size(), [&](std::size_t side) { match(*sides[side], subject); });
  } else if (node.is(Form::binary, "@")) {
    Expression found = match(node[1], subject);
    if (node[0].form != Form::tuple) {
      match(node[0], {found, subject.may_be_absent && found.type != kOperator, subject.description});
    } else if (subject.value.type == kOperator) {
      match_list(node[0].children, node[0].span,
                 {add(Action::note, e_.call("outputs", node[0].span, {found})), false, "outputs"});
    } else {
      diagnostics.error(node[0].span,
                        "only a root has several outputs; use one of the names here, and move this after a comma");
    }
    return found;
  } else if (is_node && node.form == Form::call) {
    const auto* named = node[0].form == Form::name
                            ? e_.context.patterns.find(*e_.scope.module, node[0].text, node[0].span, diagnostics)
                            : nullptr;
    if (named == nullptr) return match_operator(node, subject);
    match_named(node, *named->module, *named->item, subject);
  } else if (is_node && node.is(Form::unary, "const")) {
    require(e_.call("is_constant", node.span, {as_value(subject)}));
    return match(node[0], {subject.value});
  } else if (is_node && node.is(Form::unary, "sole")) {
    tracked_.push_back({as_value(subject), true});
    tracked_.back().value.span = node.span;
    return match(node[0], subject);
  } else if (is_node && node.is(Form::binary, "is")) {
    Expression found = match(node[0], subject);
    match_type(node[1], as_value(subject));
    return found;
  } else if (is_node && node.form == Form::list) {
    const Expression value = as_value(subject);
    require(e_.call("equal", node.span, {e_.call("rank", node.span, {value}), integer(1, node.span)}), "the rank");
    match_list(
        node.children, node.span,
        {add(Action::let, e_.call(has_real(node) ? "floats" : "contents", node.span, {value})), false, "elements"});
  } else if (subject.value.type.is_list() && (node.form == Form::list || node.form == Form::tuple)) {
    match_list(node.children, node.span, subject);
  } else {
    compare(node, node.is(Form::unary, "~") ? e_.check(node[0], kFloat) : e_.check(node), subject);
  }
  return subject.value;
}

void Patterns::bind(const Node& name, const Scrutinee& subject, Presence presence) {
  const Binding* found = e_.scope.find(name.text);
  if (found != nullptr && found->presence != Presence::one_sided && presence != Presence::one_sided) {
    if (presence == Presence::always && subject.may_be_absent && found->presence == Presence::optional)
      require(present(subject.value, name.span), subject.description);
    return compare(name, e_.check(name), subject);
  }
  Expression value = subject.value;
  if (presence == Presence::always && subject.may_be_absent) {
    require(present(value, name.span), subject.description);
    value = add(Action::let, e_.convert(value, value.type.required()));
  }
  if (found == nullptr) {
    // A dialect with operators such as `mean` must not take those words from its rules.
    const bool is_capital = name.text[0] >= 'A' && name.text[0] <= 'Z';
    if (is_capital && value.type.is_node() && e_.context.find_operator(*e_.scope.module, name) != nullptr) {
      e_.context.diagnostics.error(name.span, "`{0}` is an operator, so it needs its inputs: `{0}(x)`", name.text);
    }
    return e_.declare({name.text, name.span}, value, presence);
  }
  // Either mention may have been skipped. If both were matched they must agree.
  Binding joined = *found;
  e_.mark_used(joined);
  const Expression earlier = joined.value;
  Expression agree = e_.call("equal", name.span, {earlier, value}, name.text);
  if (presence == Presence::one_sided)
    agree = either_holds(e_.call("invert", name.span, {present(value, name.span)}), agree);
  if (joined.presence == Presence::one_sided) {
    agree = either_holds(e_.call("invert", name.span, {present(earlier, name.span)}), agree);
    const Type type = common_type(earlier.type, value.type).value_or(kError);
    joined.value = presence != Presence::one_sided
                       ? value
                       : add(Action::let,
                             combine(Op::conditional, type, name.span,
                                     {present(value, name.span), e_.convert(value, type), e_.convert(earlier, type)}));
    joined.presence = presence;
  }
  require(std::move(agree));
  e_.scope.bindings.push_back(std::move(joined));
}

void Patterns::compare(const Node& node, Expression expected, const Scrutinee& subject) {
  const Span span = node.span;
  const Expression& actual = subject.value;
  const bool roughly = node.is(Form::unary, "~");
  const Type type = expected.type.required();
  if (expected.type.is_error() || actual.type.is_error()) return;
  if (type == kBool && (actual.type.is_node() || actual.type.required() == kInt))
    expected = e_.call("int", span, {expected});
  if (actual.type.is_node() && (type == kInt || type == kDim || type == kBool)) {
    require(e_.call("_is_filled_with", span, {actual, expected}));
  } else if (actual.type.is_node() && type == kFloat) {
    require(e_.call("_is_filled_with", span, {actual, expected, literal(kBool, roughly, span)}));
  } else if (actual.type.required() == kFloat && conversion_cost(type, kFloat)) {
    require(e_.call(roughly ? "near" : "_same_float", span, {actual, expected}), subject.description);
  } else if (actual.type == kRest && type == kRest) {
    require(e_.call("_same_rest", span, {actual, expected}));
  } else if (common_type(actual.type, expected.type) && !roughly) {
    require(e_.call("equal", span, {actual, expected}), subject.description);
  } else {
    Diagnostic& error =
        e_.context.diagnostics.error(span, "expected {}, found {}", to_string(actual.type.required()), to_string(type));
    const Binding* bound = node.form == Form::name ? e_.scope.find(node.text) : nullptr;
    if (bound != nullptr && !bound->places.empty())
      error.note(bound->places.front(), fmt::format("`{}` is bound here", node.text));
  }
}

void Patterns::match_optional(const Node& node, const Scrutinee& subject) {
  if (!subject.value.type.is_nullable() && !subject.value.type.is_error()) {
    e_.context.diagnostics.error(node.span, "only an input or an attribute can be absent");
    return;
  }
  const Expression absent = e_.call("invert", node.span, {present(subject.value, node.span)});
  const bool is_constant = node.is(Form::unary, "const");
  const Node& inner = is_constant ? node[0] : node;
  if (inner.form == Form::name && !literal_of(inner, e_.context.diagnostics)) {
    if (is_constant) require(either_holds(absent, e_.call("is_constant", node.span, {subject.value}, "const")));
    return bind(inner, subject, Presence::optional);
  }
  either(node.span, 2, [&](std::size_t side) {
    if (side == 0) {
      match(node, subject);
    } else {
      require(absent);
    }
  });
}

std::vector<std::optional<Binding>> Patterns::expand(const Module& module, const syntax::Pattern& pattern,
                                                     const Scrutinee& subject, Span use) {
  constexpr std::size_t kMostExpansions = 1000;
  Diagnostics& diagnostics = e_.context.diagnostics;
  e_.context.refer(use, [&] { return describe(pattern); });
  if (is_recursive(pattern)) return ask_recursive(module, pattern, subject, use);
  std::vector<std::optional<Binding>> bound(pattern.parameters.size());
  if (std::ranges::count(expanding_, &pattern) > 0) {
    diagnostics.error(use, "`{}` contains itself through another pattern; only its own body may name it",
                      pattern.name.text);
    return bound;
  }
  if (++expansions_ > kMostExpansions) {
    if (expansions_ == kMostExpansions + 1)
      diagnostics.error(use, "one rule may use named patterns at most {} times, nested uses included", kMostExpansions);
    return bound;
  }
  expanding_.push_back(&pattern);
  bound = match_body(module, pattern, subject);
  expanding_.pop_back();
  return bound;
}

std::vector<std::optional<Binding>> Patterns::match_body(const Module& module, const syntax::Pattern& pattern,
                                                         const Scrutinee& subject) {
  Diagnostics& diagnostics = e_.context.diagnostics;
  std::vector<std::optional<Binding>> bound(pattern.parameters.size());
  const Scope outer = std::exchange(e_.scope, {&module});
  match(pattern.body, subject);
  guards(pattern.guards);
  for (std::size_t at = 0; at < bound.size(); ++at) {
    const Node& parameter = pattern.parameters[at];
    if (const Binding* binding = parameter.form == Form::name ? e_.scope.find(parameter.text) : nullptr) {
      e_.mark_used(*binding);
      bound[at] = *binding;
    } else if (!diagnostics.has_errors()) {
      diagnostics.error(parameter.span, "a parameter must be a name that the pattern binds");
    }
  }
  e_.scope = outer;
  return bound;
}

void Patterns::match_named(const Node& node, const Module& module, const syntax::Pattern& pattern,
                           const Scrutinee& subject) {
  const std::span<const Node> arguments = node.arguments();
  std::vector<std::optional<Binding>> bound = expand(module, pattern, subject, node[0].span);
  if (arguments.size() != bound.size()) {
    e_.context.diagnostics
        .error(node.span, "`{}` takes {} argument{}, not {}", pattern.name.text, bound.size(),
               bound.size() == 1 ? "" : "s", arguments.size())
        .note(pattern.name.span, "it is declared here");
    bound.assign(arguments.size(), std::nullopt);
  }
  // Each argument is matched once, after the body, however often the body mentions its parameter.
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const Node& argument = arguments[at];
    const Binding binding = bound[at].value_or(Binding{.value = invalid(argument.span)});
    const Scrutinee inner = placed(
        {add(Action::let, binding.value), binding.presence != Presence::always, fmt::format("`{}`", binding.name)},
        argument.span);
    if (binding.presence == Presence::always) {
      match(argument, inner);
    } else if (argument.form == Form::name && !literal_of(argument, e_.context.diagnostics)) {
      bind(argument, inner, binding.presence);
    } else {
      match_optional(argument.form == Form::optional ? argument[0] : argument, inner);
    }
  }
}

void Patterns::match_type(const Node& node, const Expression& value) {
  const bool has_shape = node.form == Form::index || node.form == Form::list;
  if (node.form != Form::list) {
    const Node& element = has_shape ? node[0] : node;
    if (!element.is(Form::name, "_"))
      match(element, {add(Action::let, e_.call("dtype", element.span, {value})), false, "the element type"});
  }
  if (has_shape) {
    const Scrutinee shape{add(Action::let, e_.call("shape", node.span, {value})), false, "dimensions"};
    match_list(node.form == Form::index ? node.arguments() : node.children, node.span, shape);
  }
}

void Patterns::match_list(std::span<const Node> elements, Span span, const Scrutinee& subject) {
  const auto gaps = static_cast<std::size_t>(std::ranges::count_if(elements, is_gap));
  if (gaps > 2) {
    e_.context.diagnostics.error(span, "a list may have at most two parts of unknown length");
    return;
  }
  const Expression list = add(Action::let, e_.convert(placed(subject, span).value, subject.value.type.required()));
  const Expression length = e_.call("len", span, {list});
  const Expression fixed = integer(elements.size() - gaps, span);
  const std::string noun =
      subject.description.starts_with('`') ? "elements of " + subject.description : subject.description;
  require(gaps == 0 ? e_.call("equal", span, {length, fixed}) : e_.call("at_most", span, {fixed, length}),
          "the number of " + noun);

  // `skipped` counts the elements in the gaps passed so far. With two gaps, every split between them is tried.
  const Expression slack = e_.call("subtract", span, {length, fixed});
  std::optional<Expression> skipped;
  std::size_t passed = 0;
  const auto position = [&] {
    return skipped ? e_.call("add", span, {*skipped, integer(passed, span)}) : integer(passed, span);
  };
  for (const Node& element : elements) {
    const Expression start = position();
    if (is_gap(element)) {
      skipped =
          gaps == 2 && !skipped
              ? add(Action::loop, e_.call("range", span, {e_.call("add", span, {slack, integer(1, span)})}), "split")
              : slack;
      match_spread(element, e_.call("slice", element.span, {list, start, position()}));
    } else {
      const Expression item = add(Action::let, e_.call("at", element.span, {list, start}));
      match(element, {item, item.type == kValue, fmt::format("one of the {}", noun)});
      ++passed;
    }
  }
}

void Patterns::match_spread(const Node& node, const Expression& list) {
  if (node.form == Form::rest) {
    if (!node.text.empty()) e_.context.diagnostics.error(node.span, "a part of a list is bound as `{}...`", node.text);
    return;
  }
  const Expression part = add(Action::note, list);
  const bool is_constant = node[0].is(Form::unary, "const");
  const Node& name = is_constant ? node[0][0] : node[0];
  if (name.form != Form::name || literal_of(name, e_.context.diagnostics)) return match_repeated(node[0], part);
  if (is_constant) {
    const Expression element = e_.new_slot("", part.type.element());
    const Expression each = e_.call("is_constant", node.span, {element}, "const");
    require(e_.call("all", node.span, {combine(Op::map, kBool.list(), node.span, {part, each}, element.index)}));
  }
  match(name, {part});
}

void Patterns::guards(const syntax::Nodes& statements) {
  for (const Node& statement : statements) guard(statement);
}

void Patterns::guard(const Node& node) {
  if (node.is(Form::binary, "&&")) {
    guard(node[0]);
    guard(node[1]);
  } else if (node.is(Form::binary, "is")) {
    match_type(node[1], add(Action::let, e_.check(node[0], kValue)));
  } else if (node.form != Form::let) {
    require(e_.condition(node));
  } else if (node[0].form == Form::name) {
    const Expression value = add(Action::let, e_.check(node[1]));
    e_.declare({node[0].text, node[0].span}, value, value.type.optional ? Presence::optional : Presence::always);
  } else {
    Expression value = e_.check(node[1]);
    if (value.type == kOperator && node[0].form == Form::tuple) value = e_.call("outputs", value.span, {value});
    const bool may_be_absent = value.type.is_nullable();
    match(node[0], {add(Action::let, std::move(value)), may_be_absent, "elements"});
  }
}

}  // namespace regraft::grammar::check
