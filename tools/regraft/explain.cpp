// regraft explain
#include "tools/tasks/explain.hpp"

#include "tools/front.hpp"
#include "tools/regraft/rewriting.hpp"

namespace regraft::tools {

int explain(const ExplainArguments& arguments) {
  Rewriting rewriting(arguments);
  auto model = rewriting.read_model();
  rewriting.options.kept = tasks::nodes_matching(model.graph(), arguments.kept);
  const tasks::Question question{arguments.rule, arguments.at, wants_colour(stdout)};
  fmt::print("{}", tasks::explain(model.graph(), rewriting, rewriting.options, question).text);
  return 0;
}

}  // namespace regraft::tools
