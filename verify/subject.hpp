// A rule to verify, and all that bears on its verdict: its own file, and the files that this imports.
#pragma once

#include "verify/mentions.hpp"
#include <regraft/engine/rewrite.hpp>

namespace regraft::verify {

struct Subject {
  /// The rule must be interpreted, as a loaded one is.
  Subject(const engine::Rulebook& rulebook, engine::Rule subject);

  /// An empty name gives a target that claims nothing, but keeps the rule off what is fragile.
  void aim_at(std::string_view target_name);
  /// With the numbers and strings of the bodies that its body uses.
  [[nodiscard]] const Mentions& definition_of(const ir::Dialect& dialect, const ir::Schema& schema) const;

  const engine::Rulebook& book;
  engine::Rule rule;
  Names names;
  const grammar::syntax::Rule* syntax;
  std::shared_ptr<const engine::Target> target;
  Mentions mentions;
  /// What the rule is mostly about: the dialect of its first operator, or else of the first in its tests or its file.
  const ir::Dialect* home = nullptr;

 private:
  mutable std::map<const ir::Schema*, Mentions> definitions_;
};

}  // namespace regraft::verify
