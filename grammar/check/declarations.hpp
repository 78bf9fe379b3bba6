// The entry points of the checker, one for each sort of declaration.
#pragma once

#include "grammar/check/context.hpp"

namespace regraft::grammar::check {

/// Checks every module and fills `program`.
void check_modules(const std::deque<Module>& modules, Context& context);

/// Builds the schemas of every dialect. It needs the functions declared, and comes before every other check.
void check_dialects(const std::deque<Module>& modules, Context& context);

plan::Rule check_rule(const Module& module, const syntax::Rule& rule, Context& context);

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
