// Checks patterns and guards, and turns them into steps.
#pragma once

#include <functional>

#include "grammar/check/expressions.hpp"

namespace regraft::grammar::check {

/// What a pattern is matched against: a variable, and what is known of it.
struct Scrutinee {
  Expression value;
  bool may_be_absent = false;
  std::string description;  ///< For `explain`.
};

class Patterns {
 public:
  Patterns(ExpressionChecker& expressions, plan::Steps& steps) : e_(expressions), steps_(&steps) {}

  /// Returns the subject as an operator, if the pattern is one.
  Expression match(const Node& node, const Scrutinee& outer);
  /// Matches a rule's roots, and returns the operator, or for `each` the list of them, that each stands for.
  std::vector<Expression> match_roots(const syntax::Nodes& roots, const Expression& first);
  void guards(const syntax::Nodes& statements);
  /// Matches a pattern that nothing will replace, with its guards. `subject` is a value or an operator.
  void match_query(const Node& pattern, const syntax::Nodes& conditions, const Expression& subject);
  /// Matches a named pattern's body, and returns what it bound its parameters to.
  std::vector<std::optional<Binding>> expand(const Module& module, const syntax::Pattern& pattern,
                                             const Scrutinee& subject, Span use);

 private:
  /// What `sole` needs, which can be checked only once everything is matched.
  struct Tracked {
    Expression value;
    bool must_be_sole = false;  ///< A value, if so. Otherwise an operator of the match.
  };

  /// Matching goes one call deeper at each alternative, commutative operator or split of a list.
  static constexpr std::size_t kMostChoices = 1000;

  // patterns.cpp: variables, constants, alternatives, and named patterns.
  void bind(const Node& name, const Scrutinee& subject, Presence presence);
  void compare(const Node& node, Expression expected, const Scrutinee& subject);
  void match_optional(const Node& node, const Scrutinee& subject);
  void match_named(const Node& node, const Module& module, const syntax::Pattern& pattern, const Scrutinee& subject);
  std::vector<std::optional<Binding>> match_body(const Module& module, const syntax::Pattern& pattern,
                                                 const Scrutinee& subject);
  void match_type(const Node& node, const Expression& value);
  void match_list(std::span<const Node> elements, Span span, const Scrutinee& subject);
  void match_spread(const Node& node, const Expression& list);
  void guard(const Node& node);

  // operators.cpp
  Expression match_operator(const Node& node, const Scrutinee& subject);
  std::optional<Callee> match_kind(const Node& node, const Expression& op);
  void match_attributes(const Node& node, const Callee& callee, const Expression& op, std::size_t input_count);
  void match_inputs(const Node& node, std::span<const Node> inputs, const Callee& callee, const Expression& op);

  // roots.cpp
  Expression match_later_root(const Node& node, const Node& first_node, std::span<const Expression> earlier);
  Expression match_siblings(const Node& node, const Expression& root, bool is_first);
  void match_sibling(const Node& node, const Expression& op);
  std::vector<Binding> shared_bindings(const Node& node, std::size_t outer);
  std::optional<std::pair<Binding, int>> find_anchor(const Node& node);
  std::optional<int> depth_of(const Node& node, const std::string& name, const Module& module, int nesting = 0);
  void check_sole(std::size_t from);

  // repetition.cpp
  /// Matches one element, and returns what else is to be gathered besides the names that it binds.
  using MatchOne = std::function<std::vector<Expression>(const Expression& element)>;
  std::vector<Binding> gather(Expression list, const MatchOne& match_one);
  Expression repeat(const Node& pattern, const Expression& list, const MatchOne& match_one);
  void match_repeated(const Node& pattern, const Expression& list);
  Expression match_each_for(const Node& node, const Expression& root);
  std::vector<std::optional<Binding>> ask_recursive(const Module& module, const syntax::Pattern& pattern,
                                                    const Scrutinee& subject, Span use);
  void declare_columns(std::span<const Binding> columns);

  // steps.cpp
  Expression add(plan::Action action, Expression value, std::string_view name = {});
  void require(Expression condition, std::string subject = {});
  void assign(const Expression& slot, Expression value);
  void either(Span span, std::size_t count, const std::function<void(std::size_t)>& branch);
  void count_choice(Span span);
  plan::Steps nested(const std::function<void()>& body);
  Expression as_value(const Scrutinee& subject);

  ExpressionChecker& e_;
  plan::Steps* steps_;
  std::vector<Tracked> tracked_;
  std::vector<const syntax::Pattern*> expanding_;
  std::size_t expansions_ = 0;
  std::size_t choices_ = 0;
  bool is_scouting_ = false;  ///< Nothing will be built from what is bound now, so broadcasts need no checks.
};

/// Whether the pattern names itself.
bool is_recursive(const syntax::Pattern& pattern);

}  // namespace regraft::grammar::check
