// Names, operators, lists and the other forms that are not calls.
#include "grammar/check/expressions.hpp"

#include <array>

#include "grammar/check/describe.hpp"

namespace regraft::grammar::check {
namespace {

using plan::Op;

struct BinaryOperator {
  std::string_view spelling;
  std::string_view function;
  bool swapped = false;
};

constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"+", "add"},
    {"-", "subtract"},
    {"*", "multiply"},
    {"/", "divide"},
    {"%", "remainder"},
    {"==", "equal"},
    {"!=", "differ"},
    {"<", "less"},
    {"<=", "at_most"},
    {">", "less", true},
    {">=", "at_most", true},
    {"in", "contains", true},
});

std::vector<std::string> element_type_names() {
  std::vector<std::string> names;
  for (int number = 1; number < ir::kElementTypeCount; ++number)
    names.emplace_back(ir::name(ir::element_type_numbered(number)));
  return names;
}

}  // namespace

Expression let(const Expression& slot, Expression value, Expression body) {
  const Type type = body.type;
  const Span span = body.span;
  return combine(Op::let, type, span, {std::move(value), std::move(body)}, slot.index);
}

Expression literal(Type type, Expression::Literal value, Span span) {
  return {.op = Op::literal, .type = type, .span = span, .literal = std::move(value)};
}

Expression combine(Op op, Type type, Span span, std::vector<Expression> operands, std::uint32_t index) {
  const bool builds = std::ranges::any_of(operands, &Expression::builds);
  int height = 0;
  for (const Expression& operand : operands) height = std::max(height, operand.height);
  return {op, type, span, index, std::move(operands), {}, {}, builds, height + 1};
}

const Binding* Scope::find(std::string_view name) const {
  const auto found = std::ranges::find(bindings.rbegin(), bindings.rend(), name, &Binding::name);
  return found == bindings.rend() ? nullptr : &*found;
}

Expression ExpressionChecker::new_slot(std::string_view name, Type type, Span span) {
  slots_.push_back({std::string(name), type});
  return {Op::slot, type, span, static_cast<std::uint32_t>(slots_.size() - 1)};
}

Expression ExpressionChecker::bounded(Expression value) {
  return context.allows_depth(value.height, value.span) ? std::move(value) : invalid(value.span);
}

void ExpressionChecker::declare(const syntax::Name& name, Expression value, Presence presence) {
  if (name.text == "_") return;
  if (const Binding* earlier = scope.find(name.text)) {
    Diagnostic& error = context.diagnostics.error(name.span, "`{}` is already bound", name.text);
    if (!earlier->places.empty()) error.note(earlier->places.front(), "it is bound here");
    mark_used(*earlier);
  } else if (literal_of({Form::name, name.span, name.text}, context.diagnostics)) {
    context.diagnostics.error(name.span, "`{}` is a constant, so it cannot name a variable", name.text);
  }
  if (value.op == Op::slot && slots_[value.index].name.empty()) slots_[value.index].name = name.text;
  context.refer(name.span, [&] { return describe_binding(name.text, value.type, name.span); });
  declared_.try_emplace(name.span.begin, Declared{name.text, name.span, name.text[0] == '_' || value.type.is_error()});
  scope.bindings.push_back({name.text, std::move(value), presence, {name.span}});
}

void ExpressionChecker::mark_used(const Binding& binding) {
  for (const Span place : binding.places) declared_[place.begin].used = true;
}

void ExpressionChecker::warn_of_unused() {
  // After an error, the uses may be in the parts that could not be checked.
  if (context.diagnostics.has_errors()) return;
  for (const auto& [offset, declared] : declared_) {
    if (declared.used) continue;
    const std::string hint = declared.name.size() > 2 ? did_you_mean(declared.name, element_type_names()) : "";
    context.diagnostics.warning(kUnusedBinding, declared.span, "`{}` is never used{}", declared.name,
                                hint.empty() ? "; write `_` if that is meant" : hint);
  }
}

Expression ExpressionChecker::check(const Node& node, const OutputHint* hint) {
  const Nesting nesting(context, node.span);
  if (!nesting) return invalid(node.span);
  if (std::optional<Expression> constant = literal_of(node, context.diagnostics)) return *std::move(constant);
  switch (node.form) {
    case Form::name:
    case Form::any_operator: return name(node);
    case Form::member: return member(node);
    case Form::call: return call(node, hint);
    case Form::index: return index(node);
    case Form::list:
    case Form::tuple: return list(node);
    case Form::unary: return unary(node);
    case Form::binary: return binary(node);
    case Form::conditional: return conditional(node, hint);
    case Form::comprehension: return comprehension(node);
    default: context.diagnostics.error(node.span, "expected an expression"); return invalid(node.span);
  }
}

Expression ExpressionChecker::condition(const Node& node) {
  Expression value = check(node);
  if (value.type.is_nullable() && value.type.required() != kBool)
    return combine(Op::present, kBool, node.span, {std::move(value)});
  return convert(std::move(value), kBool);
}

Expression ExpressionChecker::name(const Node& node) {
  if (const Binding* binding = scope.find(node.text)) {
    mark_used(*binding);
    Expression value = binding->value;
    context.refer(node.span, [&] {
      return describe_binding(node.text, value.type, binding->places.empty() ? node.span : binding->places.front());
    });
    value.span = node.span;
    if (node.form == Form::name) return value;
    return value.type == kOperator ? call("kind", node.span, {value}) : convert(value, kKind);
  }
  if (const OperatorInfo* info = context.find_operator(*scope.module, node)) return context.kind_of(*info, node.span);
  std::vector<std::string> known;
  for (const Binding& binding : scope.bindings) known.push_back(binding.name);
  std::ranges::move(element_type_names(), std::back_inserter(known));
  for (const OperatorInfo* info : context.visible_operators(*scope.module)) known.push_back(info->name);
  context.diagnostics.error(node.span, "`{}` is not bound{}", node.text, did_you_mean(node.text, known));
  return invalid(node.span);
}

Expression ExpressionChecker::member(const Node& node) {
  if (node[0].form == Form::name && scope.find(node[0].text) == nullptr &&
      context.sees_dialect(*scope.module, node[0].text)) {
    const OperatorInfo* info = context.require_operator(*scope.module, node);
    return info != nullptr ? context.kind_of(*info, node.span) : invalid(node.span);
  }
  // `x.f` is `f(x)`.
  const Span name_span{static_cast<std::uint32_t>(node.span.end - node.text.size()), node.span.end};
  return call({Form::call, node.span, "", {{Form::name, name_span, node.text}, node[0]}}, nullptr);
}

Expression ExpressionChecker::unary(const Node& node) {
  if (node.text == "!") return call("invert", node.span, {condition(node[0])});
  if (node.text == "-") return call("negate", node.span, {check(node[0])}, "-");
  context.diagnostics.error(node.span, "`{}` can stand only in a pattern", node.text);
  return invalid(node.span);
}

Expression ExpressionChecker::binary(const Node& node) {
  if (node.text == "&&" || node.text == "||") {
    return combine(node.text == "&&" ? Op::conjunction : Op::disjunction, kBool, node.span,
                   {condition(node[0]), condition(node[1])});
  }
  const auto* found = std::ranges::find(kBinaryOperators, node.text, &BinaryOperator::spelling);
  if (found == kBinaryOperators.end()) {
    const std::string_view hint = node.text == "|"    ? "; did you mean `||`?"
                                  : node.text == "is" ? ", or as a whole guard"
                                                      : "";
    context.diagnostics.error(node.span, "`{}` can stand only in a pattern{}", node.text, hint);
    return invalid(node.span);
  }
  std::vector operands{check(node[0]), check(node[1])};
  if (found->swapped) std::swap(operands[0], operands[1]);
  return call(found->function, node.span, std::move(operands), node.text);
}

Expression ExpressionChecker::conditional(const Node& node, const OutputHint* hint) {
  Expression test = condition(node[0]);
  Expression yes = check(node[1], hint);
  Expression no = check(node[2], hint);
  const std::optional<Type> type = common_type(yes.type, no.type);
  if (!type) {
    context.diagnostics.error(node.span, "one side is of type {}, and the other of type {}", to_string(yes.type),
                              to_string(no.type));
    return invalid(node.span);
  }
  return combine(Op::conditional, *type, node.span,
                 {std::move(test), convert(std::move(yes), *type), convert(std::move(no), *type)});
}

Expression ExpressionChecker::list_of(std::vector<Expression> elements, Span span, std::optional<Type> element) {
  Type type = element.value_or(kNone);
  for (std::size_t at = 0; at < elements.size() && !element; ++at) {
    const std::optional<Type> wider = common_type(type, elements[at].type);
    if (!wider) {
      context.diagnostics.error(elements[at].span, "this is of type {}, in a list of {}", to_string(elements[at].type),
                                to_string(type));
    }
    type = wider.value_or(kError).required();
  }
  constexpr int kMostListNesting = 8;
  if (type.depth >= kMostListNesting || (type == kNone && !elements.empty())) {
    context.diagnostics.error(span, "cannot make a list of {}", to_string(type));
    type = kError;
  }
  for (Expression& value : elements) value = convert(std::move(value), type);
  return type.is_error() ? invalid(span) : combine(Op::list, type.list(), span, std::move(elements));
}

Expression ExpressionChecker::list(const Node& node) {
  std::optional<Expression> result;
  std::vector<Expression> run;
  const auto append = [&](Expression part) {
    result = result ? call("add", node.span, {*std::move(result), std::move(part)}, "...") : std::move(part);
  };
  for (const Node& element : node.children) {
    if (element.form != Form::spread) {
      run.push_back(check(element));
      continue;
    }
    if (!run.empty() || !result) append(list_of(std::exchange(run, {}), node.span));
    append(check(element[0]));
  }
  if (!run.empty() || !result) append(list_of(std::move(run), node.span));
  return *std::move(result);
}

Expression ExpressionChecker::comprehension(const Node& node) {
  const syntax::Nodes& names = node[1].children;
  const syntax::Nodes& sources = node[2].children;
  if (names.size() != sources.size()) {
    context.diagnostics.error(node[1].span, "{} names need {} lists, not {}", names.size(), names.size(),
                              sources.size());
    return invalid(node.span);
  }
  std::vector<Expression> lists;
  for (const Node& source : sources) {
    lists.push_back(check(source));
    const Type type = lists.back().type;
    if (!type.is_list() && !type.is_error())
      context.diagnostics.error(source.span, "expected a list, found {}", to_string(type));
    if (!type.is_list()) return invalid(node.span);
    lists.back() = convert(std::move(lists.back()), type.required());
  }

  // Several lists are walked by position, and must be equally long.
  const std::size_t outer = scope.bindings.size();
  const Expression cursor = new_slot("", names.size() == 1 ? lists[0].type.element() : kInt);
  std::vector<Expression> held;
  std::optional<Expression> length;
  for (std::size_t at = 0; at < names.size() && names.size() > 1; ++at) {
    held.push_back(new_slot("list", lists[at].type));
    const Expression own = call("len", node.span, {held.back()});
    length = length ? call("_agree", node.span, {*length, own}) : own;
  }
  if (length && length->type.is_error()) return invalid(node.span);
  for (std::size_t at = 0; at < names.size(); ++at) {
    declare({names[at].text, names[at].span}, length ? call("at", node.span, {held[at], cursor}) : cursor);
  }
  Expression source = length ? call("range", node.span, {*length}) : lists[0];
  const Type source_type = source.type;
  if (node[3])
    source = combine(Op::filter, source_type, node.span, {std::move(source), condition(node[3])}, cursor.index);
  Expression body = list_of({check(node[0])}, node[0].span);
  scope.bindings.resize(outer);
  if (body.type.is_error()) return body;

  Expression result =
      combine(Op::map, body.type, node.span, {std::move(source), std::move(body.operands[0])}, cursor.index);
  for (std::size_t at = held.size(); at-- > 0;)
    result = bounded(let(held[at], std::move(lists[at]), std::move(result)));
  return result;
}

Expression ExpressionChecker::index(const Node& node) {
  Expression subject = check(node[0]);
  if (subject.type == kDtype) {
    context.diagnostics.error(node.span, "a constant needs its elements too, as in `f32[2](1, 2)`");
  } else if (node.arguments().size() != 1) {
    context.diagnostics.error(node.span, "a list takes one index");
  } else {
    return call("at", node.span, {std::move(subject), check(node[1])}, "[]");
  }
  return invalid(node.span);
}

Expression ExpressionChecker::sequence(std::span<const Node> statements,
                                       const std::function<Expression(const Node&)>& finish) {
  constexpr std::size_t kMostStatements = 100;
  const Node& first = statements.front();
  const Nesting nesting(context, first.span);
  if (!nesting) return invalid(first.span);
  if (statements.size() > kMostStatements) {
    context.diagnostics.error(first.span, "more than {} `let`s in a row", kMostStatements);
  } else if (first.form == Form::let && statements.size() > 1) {
    return destructure(first, [&] { return sequence(statements.subspan(1), finish); });
  } else if (first.form == Form::let) {
    context.diagnostics.error(first.span, "a result must follow the last `let`");
  } else if (statements.size() > 1) {
    context.diagnostics.error(first.span, "only `let`s may come before the result; put several results in parentheses");
  } else {
    return finish(first);
  }
  return invalid(first.span);
}

Expression ExpressionChecker::destructure(const Node& statement, const std::function<Expression()>& rest) {
  const Node& target = statement[0];
  const bool several = target.form == Form::tuple || target.form == Form::list;
  const std::span<const Node> names = several ? std::span(target.children) : std::span(&target, 1);
  const OutputHint count{.value = integer(names.size(), target.span)};
  Expression value = check(statement[1], several ? &count : nullptr);
  if (several && value.type == kOperator) value = call("outputs", value.span, {value});

  const std::size_t outer = scope.bindings.size();
  const Expression whole = new_slot("", value.type);
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (names[at].form != Form::name) {
      context.diagnostics.error(names[at].span, "expected a name");
    } else {
      declare({names[at].text, names[at].span},
              several ? call("at", target.span, {whole, integer(at, target.span)}, "let") : whole);
    }
  }
  Expression body = rest();
  scope.bindings.resize(outer);
  if (several && value.type.is_list()) {
    body = let(new_slot("", kInt), call("_agree", target.span, {call("len", target.span, {whole}), count.value}),
               std::move(body));
  }
  return let(whole, std::move(value), std::move(body));
}

}  // namespace regraft::grammar::check
