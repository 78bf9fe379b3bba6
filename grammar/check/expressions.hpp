// Checks expressions: resolves names, picks overloads, and makes every conversion explicit.
#pragma once

#include <functional>

#include "grammar/check/context.hpp"

namespace regraft::grammar::check {

Expression literal(Type type, Expression::Literal value, Span span);
inline Expression integer(std::size_t value, Span span) {
  return literal(kInt, static_cast<std::int64_t>(value), span);
}
inline Expression invalid(Span span) { return literal(kError, {}, span); }
Expression combine(plan::Op op, Type type, Span span, std::vector<Expression> operands, std::uint32_t index = 0);

/// `body`, with the slot set to `value`.
Expression let(const Expression& slot, Expression value, Expression body);

enum class Presence : std::uint8_t {
  always,
  optional,   ///< Bound by `x?`, perhaps to `none`.
  one_sided,  ///< Not bound at all in some alternatives, so a later mention may still bind it.
};

struct Binding {
  std::string name;
  Expression value;
  Presence presence = Presence::always;
  std::vector<Span> places;  ///< Where it is bound: one place for each alternative.
};

struct Scope {
  const Module* module = nullptr;
  std::vector<Binding> bindings;

  [[nodiscard]] const Binding* find(std::string_view name) const;
};

/// The operators that a call may stand for: one, those in braces, or for `$op` any that is declared.
struct Callee {
  std::vector<const OperatorInfo*> operators;
  bool is_open = false;
};

enum class Building : bool { forbidden, allowed };

/// What the place of an operator that is built says about its outputs.
struct OutputHint {
  Role role = Role::outputs;
  Expression value;
};

/// One of these checks one rule, function or test, and numbers its variables.
class ExpressionChecker {
 public:
  ExpressionChecker(Context& shared, const Module& module, plan::Slots& slots, Building permission)
      : context(shared), scope{&module}, building(permission), slots_(slots) {}

  Context& context;
  Scope scope;
  Building building;
  /// In the offers of a placement: `into` and `back`, as indices into `Program::functions`.
  std::map<std::string, std::uint32_t, std::less<>> conversions;

  Expression check(const Node& node, const OutputHint* hint = nullptr);
  Expression check(const Node& node, Type wanted) { return convert(check(node), wanted); }
  /// The same, or an error if it is too deep. A long list of spreads or of built operands is a deep expression.
  Expression bounded(Expression value);
  /// A truth value, or whether something optional is there.
  Expression condition(const Node& node);
  /// `let`s, and then a last expression, which `finish` checks.
  Expression sequence(std::span<const Node> statements, const std::function<Expression(const Node&)>& finish);
  Expression list_of(std::vector<Expression> elements, Span span, std::optional<Type> element = {});

  Expression convert(Expression value, Type wanted);
  /// Calls the built-in function whose parameters fit best. `spelling` names it in a message.
  Expression call(std::string_view name, Span span, std::vector<Expression> arguments, std::string_view spelling = {});

  Expression new_slot(std::string_view name, Type type, Span span = {});
  [[nodiscard]] plan::Slots& slots() const { return slots_; }
  /// Reports a name that is already taken.
  void declare(const syntax::Name& name, Expression value, Presence presence = Presence::always);
  void mark_used(const Binding& binding);
  /// Reports the bindings that nothing has read.
  void warn_of_unused();

  /// What a labelled argument of an operator is: an attribute, or else an input. Reports one that is neither.
  struct Named {
    Type type;
    std::optional<ir::AttributeType> attribute;
  };
  Named resolve_named(const Callee& callee, const Node& argument);
  /// Reports inputs and attributes that are missing, repeated or too many.
  void check_arguments(const Callee& callee, const Node& call, bool is_pattern);
  Expression read_attribute(Expression op, const std::string& name, ir::AttributeType type, Span span);

  /// `body`, whose operators are built in the region to which `step` leads.
  Expression within(Expression step, Expression body);

 private:
  // regions.cpp
  Expression subgraph(const Node& node);
  Expression results(const Node& node);
  std::optional<Expression> region_form(const Node& node, const OutputHint* hint);
  // placements.cpp
  Expression conversion(const Node& node, const OutputHint* hint);

  Expression name(const Node& node);
  Expression member(const Node& node);
  Expression unary(const Node& node);
  Expression binary(const Node& node);
  Expression conditional(const Node& node, const OutputHint* hint);
  Expression list(const Node& node);
  Expression comprehension(const Node& node);
  Expression index(const Node& node);
  Expression destructure(const Node& statement, const std::function<Expression()>& rest);

  Expression call(const Node& node, const OutputHint* hint);
  Expression call_function(const Node& node, const Module& module, const syntax::Function& function);
  Expression tensor_literal(const Node& node, Expression type, Expression shape);
  Expression build(const Node& node, const Callee& callee, Expression kind, const OutputHint* hint);
  Expression input(const Node& node);
  std::vector<Expression> arguments(const Node& node);
  Expression apply(plan::Op op, std::uint32_t index, Type result, Span span, std::vector<Expression> operands,
                   bool builds);
  void require_building(Span span);

  plan::Slots& slots_;
  struct Declared {
    std::string name;
    Span span;
    bool used = false;
  };
  std::map<std::uint32_t, Declared> declared_;  ///< By place, since a pattern may be checked more than once.
};

}  // namespace regraft::grammar::check
