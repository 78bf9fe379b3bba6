// A rule to verify, and what its text suggests trying.
#pragma once

#include "grammar/compilation.hpp"
#include <regraft/engine/rewrite.hpp>

namespace regraft::verify {

struct OperatorName {
  const ir::Dialect* dialect = nullptr;
  std::string name;
};

struct Subject {
  /// The rule must be interpreted, as a loaded one is.
  Subject(const engine::Rulebook& rulebook, engine::Rule subject);

  /// Null if the name is not that of a pattern.
  [[nodiscard]] const grammar::syntax::Pattern* pattern_named(std::string_view name) const;
  /// For `Op` or `dialect.Op`.
  [[nodiscard]] std::optional<OperatorName> operator_named(const grammar::syntax::Node& name) const;

  const engine::Rulebook& book;
  engine::Rule rule;
  std::shared_ptr<const engine::Target> target;  ///< It claims nothing, but keeps the rule off what is fragile.
  const grammar::Module* module = nullptr;
  const grammar::syntax::Rule* syntax = nullptr;
  /// Those that its file sees, so that other files have no bearing on the verdict.
  std::vector<const ir::Dialect*> dialects;

  // What the rule mentions, with the patterns and functions that it uses.
  std::vector<double> numbers;
  std::vector<std::string> strings;
  std::vector<ir::ElementType> types;
  std::vector<OperatorName> operators;
  bool has_open_operator = false;  ///< A `$op`.
};

}  // namespace regraft::verify
