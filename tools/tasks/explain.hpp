// Says where a rule matches a model, and why it does not elsewhere.
#pragma once

#include "tools/tasks/rules.hpp"
#include <regraft/engine/rewrite.hpp>

namespace regraft::tasks {

struct Question {
  std::string rule;
  std::string at;  ///< A node, by its name or that of an output. Empty for all.
  bool colour = false;
  bool as_it_is = false;  ///< Leaves out the earlier phases, so that the graph does not change.
};

struct Answer {
  std::vector<ir::OperatorId> matches;
  std::string text;
};

/// First rewrites the graph by the phases before the rule's own. A rule that is not in the pipeline sees it as it is.
Answer explain(ir::Graph& graph, const Rules& rules, const engine::Options& options, const Question& question);

}  // namespace regraft::tasks
