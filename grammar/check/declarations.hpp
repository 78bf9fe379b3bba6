// The entry points of the checker, one for each sort of declaration.
#pragma once

#include "grammar/check/expressions.hpp"

namespace regraft::grammar::check {

/// Checks every module and fills `program`.
void check_modules(const std::deque<Module>& modules, Context& context);

/// Builds the schemas of every dialect. It needs the functions declared, and comes before every other check.
void check_dialects(const std::deque<Module>& modules, Context& context);

plan::Rule check_rule(const Module& module, const syntax::Rule& rule, Context& context);

/// Binds the names of the rule's parameters.
std::vector<plan::Parameter> declare_parameters(const syntax::Rule& rule, ExpressionChecker& e);

/// The step that replaces `roots` with `result`.
plan::Step check_replacement(std::span<const Expression> roots, const syntax::Nodes& result, ExpressionChecker& e);

/// These fill in the steps of a rule that has lines.
void check_placement(const Module& module, const syntax::Rule& placement, plan::Rule& checked, Context& context);
void check_partition(const Module& module, const syntax::Rule& partition, plan::Rule& checked, Context& context);

/// Makes a query of a line, and returns its index. A `cost` answers with its result, and any other with `true`.
int check_claim(const Module& module, const syntax::Claim& claim, Stance stance, Context& context);
/// Call it once a query has all its steps.
void finish_query(plan::Rule& query, const Module& module, ExpressionChecker& e);

void check_fact(const Module& module, const syntax::Function& fact, Context& context);

/// Adds the file's targets to the program, and one without a name for its `fragile` lines.
void check_targets(const Module& module, Context& context);

/// Finds the mistakes in a named pattern even if no rule uses it.
void check_pattern(const Module& module, const syntax::Pattern& pattern, Context& context);

/// `rules` is what the test runs, as in `GroupEntry`.
plan::Test check_test(const Module& module, const syntax::Test& test, std::vector<int> rules, Context& context);

/// Warns of rules that can never fire, and of rules that never stop. `rules` is one file's, in the order tried.
void check_overlap(const Module& module, std::span<const syntax::Rule* const> rules, Context& context);

/// The value of an integer literal. Reports anything else.
int small_integer(const Node& node, Diagnostics& diagnostics);

}  // namespace regraft::grammar::check
