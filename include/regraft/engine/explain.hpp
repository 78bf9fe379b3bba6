// Says why a rule does not match, by running its matcher and listening.
#pragma once

#include <regraft/engine/rewrite.hpp>
#include <regraft/grammar/source.hpp>

namespace regraft::engine {

/// The farthest that a rule got at one root.
struct Miss {
  OperatorId root;
  OperatorId at;  ///< The operator that the failing part of the pattern was looking at.
  int progress = -1;
  grammar::Span span;
  std::string reason;
};

struct Explanation {
  std::shared_ptr<const RuleUnit> unit;  ///< Its compilation has the sources that the spans point into.
  std::vector<OperatorId> matches;
  std::vector<Miss> misses;  ///< Nearest first.
};

/// Tries the rule at every operator that could be its root, or else at `only`, and changes nothing.
Explanation explain(ir::Graph& graph, const Rule& rule, const Options& options = {}, OperatorId only = OperatorId::none,
                    const Target* target = nullptr);

}  // namespace regraft::engine
