// Calls of functions, overload resolution and conversions.
#include <fmt/ranges.h>

#include "grammar/check/describe.hpp"
#include "grammar/check/expressions.hpp"

namespace regraft::grammar::check {
namespace {

using plan::Op;
using plan::Signature;

struct Overload {
  std::uint32_t index = 0;
  Signature signature;
  int cost = 0;
};

/// The signature with `T` replaced by the type that the arguments agree on.
std::optional<Signature> instantiate(Signature signature, std::span<const Expression> arguments) {
  std::optional<Type> chosen;
  bool in_list = signature.result.is_list();
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const Type declared = signature.parameters[at];
    if (declared.base != Base::generic) continue;
    Type given = arguments[at].type;
    if (given.depth < declared.depth) return std::nullopt;
    in_list |= declared.is_list();
    if (declared.is_list()) given = {given.base, static_cast<std::uint8_t>(given.depth - declared.depth)};
    chosen = chosen ? common_type(*chosen, given) : given;
    if (!chosen) return std::nullopt;
  }
  const auto substitute = [&](Type& type) {
    if (type.base != Base::generic) return;
    type = {chosen->base, static_cast<std::uint8_t>(chosen->depth + type.depth), chosen->optional && !in_list};
  };
  std::ranges::for_each(signature.parameters, substitute);
  substitute(signature.result);
  return signature;
}

std::optional<Overload> fit(std::uint32_t index, const Signature& declared, std::span<const Expression> arguments) {
  if (declared.parameters.size() != arguments.size()) return std::nullopt;
  std::optional<Signature> signature = instantiate(declared, arguments);
  if (!signature) return std::nullopt;
  // A generic function yields to one written for these very types.
  int cost = signature->parameters == declared.parameters ? 0 : 1;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::optional<int> step = conversion_cost(arguments[at].type, signature->parameters[at]);
    if (!step) return std::nullopt;
    cost += *step;
  }
  return Overload{index, *std::move(signature), cost};
}

void check_trait_name(const Node& name, const Module& module, Diagnostics& diagnostics) {
  if (name.form != Form::string) return;
  std::vector<std::string> known = visible_traits(module);
  known.insert(known.end(), ir::kTraitNames.begin(), ir::kTraitNames.end());
  if (std::ranges::count(known, name.text) == 0)
    diagnostics.error(name.span, "unknown trait `{}`{}", name.text, did_you_mean(name.text, known));
}

std::string spell(std::span<const Type> types) {
  std::vector<std::string> names;
  for (const Type type : types) names.push_back(to_string(type));
  return fmt::format("({})", fmt::join(names, ", "));
}

}  // namespace

Expression ExpressionChecker::convert(Expression value, Type wanted) {
  const Type given = value.type;
  const Span span = value.span;
  if (given == wanted) return value;
  if (given.is_error() || wanted.is_error()) return invalid(span);
  if (!conversion_cost(given, wanted)) {
    context.diagnostics.error(span, "expected {}, found {}", to_string(wanted), to_string(given));
    return invalid(span);
  }
  if (given == kNone) return literal(wanted, {}, span);
  if (given.optional) return convert(combine(Op::unwrap, given.required(), span, {std::move(value)}), wanted);
  if (wanted.optional) return combine(Op::wrap, wanted, span, {convert(std::move(value), wanted.required())});
  if (given.is_list()) {
    if (given.element() == kNone) return list_of({}, span, wanted.element());
    if (value.op == Op::list) return list_of(std::move(value.operands), span, wanted.element());
    const Expression element = new_slot("", given.element(), span);
    return combine(Op::map, wanted, span, {std::move(value), convert(element, wanted.element())}, element.index);
  }
  if (given == kOperator) return convert(call("result", span, {std::move(value)}), wanted);
  if (given == kDim && wanted == kFloat) value = convert(std::move(value), kInt);
  return call(to_string(wanted), span, {std::move(value)});
}

Expression ExpressionChecker::call(std::string_view name, Span span, std::vector<Expression> arguments,
                                   std::string_view spelling) {
  if (std::ranges::any_of(arguments, [](const Expression& argument) { return argument.type.is_error(); }))
    return invalid(span);
  const auto [first, last] = context.builtins.equal_range(name);
  std::optional<Overload> best;
  for (auto overload = first; overload != last; ++overload) {
    std::optional<Overload> candidate = fit(overload->second, context.program.builtins[overload->second], arguments);
    if (candidate && (!best || candidate->cost < best->cost)) best = std::move(candidate);
  }
  if (!best) {
    std::vector<Type> given;
    for (const Expression& argument : arguments) given.push_back(argument.type);
    std::vector<std::string> accepted;
    for (auto overload = first; overload != last; ++overload)
      accepted.push_back(spell(context.program.builtins[overload->second].parameters));
    context.diagnostics.error(span, "`{}` takes {}, not {}", spelling.empty() ? name : spelling,
                              fmt::join(accepted, " or "), spell(given));
    return invalid(span);
  }
  for (std::size_t at = 0; at < arguments.size(); ++at)
    arguments[at] = convert(std::move(arguments[at]), best->signature.parameters[at]);
  constexpr auto kBuilding =
      std::to_array<std::string_view>({"constant", "folded", "expanded", "precomputed", "new_input", "new_output",
                                       "_step_out", "_step_in", "_step_to"});
  const bool builds = std::ranges::count(kBuilding, name) > 0;
  return apply(Op::builtin, best->index, best->signature.result, span, std::move(arguments), builds);
}

Expression ExpressionChecker::apply(Op op, std::uint32_t index, Type result, Span span,
                                    std::vector<Expression> operands, bool builds) {
  if (builds) require_building(span);
  // C++ evaluates arguments in any order, and the order of building decides the order of the output file.
  std::vector<std::pair<std::uint32_t, Expression>> earlier;
  const bool needs_order = std::ranges::count_if(operands, &Expression::builds) > 1;
  for (Expression& operand : operands) {
    if (!needs_order || !operand.builds) continue;
    const Expression slot = new_slot("", operand.type, operand.span);
    earlier.emplace_back(slot.index, std::exchange(operand, slot));
  }
  Expression applied = combine(op, result, span, std::move(operands), index);
  applied.builds |= builds;
  if (op == Op::function) applied.height = std::max(applied.height, context.program.functions[index].body.height + 1);
  for (auto& [slot, value] : earlier | std::views::reverse)
    applied = bounded(combine(Op::let, result, span, {std::move(value), std::move(applied)}, slot));
  return bounded(std::move(applied));
}

void ExpressionChecker::require_building(Span span) {
  if (building == Building::forbidden)
    context.diagnostics.error(span, "this builds an operator, which only the right of `=>` may do");
}

std::vector<Expression> ExpressionChecker::arguments(const Node& node) {
  std::vector<Expression> values;
  for (const Node& argument : node.arguments()) values.push_back(check(argument));
  return values;
}

Expression ExpressionChecker::call(const Node& node, const OutputHint* hint) {
  const Node& callee = node[0];
  const Module& module = *scope.module;
  if (callee.form == Form::any_operator)
    return build(node, {context.visible_operators(module), true}, name(callee), hint);
  if (callee.form == Form::index) {
    const Node shape{Form::list, callee.span, "", {callee.arguments().begin(), callee.arguments().end()}};
    return tensor_literal(node, check(callee[0], kDtype), check(shape, kInt.list()));
  }
  if (callee.form == Form::name) {
    if (conversions.contains(callee.text)) return conversion(node, hint);
    if (const auto* entry = context.functions.find(module, callee.text, callee.span, context.diagnostics)) {
      return call_function(node, *entry->module, *entry->item);
    }
    if (std::optional<Expression> built = region_form(node, hint)) return *std::move(built);
    if (callee.text[0] != '_' && context.builtins.contains(callee.text)) {
      Expression called = call(callee.text, node.span, arguments(node));
      if (context.program.calls(called, "has_trait"))
        check_trait_name(node.arguments()[1], module, context.diagnostics);
      const std::uint32_t overload =
          called.op == Op::builtin ? called.index : context.builtins.lower_bound(callee.text)->second;
      context.refer(callee.span, [&] { return describe(context.prelude.functions[overload], context.sources); });
      return called;
    }
    if (context.patterns.find(module, callee.text, callee.span, context.diagnostics) != nullptr) {
      context.diagnostics.error(callee.span, "`{}` is a pattern, which matches but does not build; a `fn` builds",
                                callee.text);
      return invalid(node.span);
    }
  }
  const Node& head = callee.form == Form::member ? callee[0] : callee;
  const bool names_operator =
      head.form == Form::name && scope.find(head.text) == nullptr && !ir::element_type_named(head.text);
  if (!names_operator) return tensor_literal(node, check(callee, kDtype), list_of({}, callee.span, kInt));

  const OperatorInfo* info = context.find_operator(module, callee);
  if (info != nullptr) return build(node, {{info}}, context.kind_of(*info, callee.span), hint);
  std::vector<std::string> functions;
  context.functions.list(module, functions);
  for (const auto& [builtin, index] : context.builtins) {
    if (builtin[0] != '_') functions.push_back(builtin);
  }
  context.require_operator(module, callee, std::move(functions));
  return invalid(node.span);
}

Expression ExpressionChecker::call_function(const Node& node, const Module& module, const syntax::Function& function) {
  const CheckedFunction checked = context.check_function(module, function, node[0].span);
  const std::vector<Type>& parameters = checked.signature.parameters;
  std::vector<Expression> values = arguments(node);
  if (values.size() != parameters.size()) {
    context.diagnostics
        .error(node.span, "`{}` takes {} argument{}, not {}", function.name.text, parameters.size(),
               parameters.size() == 1 ? "" : "s", values.size())
        .note(function.name.span, "it is declared here");
    return invalid(node.span);
  }
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = convert(std::move(values[at]), parameters[at]);
  if (checked.is_fact) {
    if (parameters != std::vector{kValue}) return invalid(node.span);
    Expression answer = call("_ask", node.span, {integer(checked.index, node.span), std::move(values[0])});
    answer.type = checked.signature.result;
    return answer;
  }
  return apply(checked.op, checked.index, checked.signature.result, node.span, std::move(values), checked.builds);
}

Expression ExpressionChecker::tensor_literal(const Node& node, Expression type, Expression shape) {
  Expression elements = list({Form::list, node.span, "", {node.arguments().begin(), node.arguments().end()}});
  if (elements.type == kBool.list()) {
    const Expression element = new_slot("", kBool);
    elements = combine(Op::map, kInt.list(), node.span, {std::move(elements), call("int", node.span, {element})},
                       element.index);
  }
  return call("tensor", node.span, {std::move(type), std::move(shape), std::move(elements)});
}

}  // namespace regraft::grammar::check
