// Builds an operator in the form that the graph's version of its dialect asks for.
#pragma once

#include <regraft/engine/match.hpp>

namespace regraft::engine {

using grammar::Role;

struct Argument {
  Role role;
  Value value;
  String name;
};

/// Stages the operator and infers its types, and folds it if its inputs are constant. Fails if the graph's version
/// cannot express it, or if it would be invalid.
OperatorId build(Match& m, KindId kind, List<Argument> arguments);

inline OperatorId build(Match& m, KindId kind, std::initializer_list<Argument> arguments) {
  return build(m, kind, List<Argument>(arguments));
}

}  // namespace regraft::engine
