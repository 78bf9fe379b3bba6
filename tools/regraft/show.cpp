// regraft show
#include "tools/tasks/show.hpp"

#include <fmt/base.h>

#include "tools/regraft/commands.hpp"
#include "tools/tasks/models.hpp"
#include "tools/tasks/overview.hpp"

namespace regraft::tools {

int show(const ShowArguments& arguments) {
  const engine::Rulebook book = standard_rulebook(tasks::format_of(arguments.input));
  tasks::Model model = tasks::read_model(arguments.input, book, {.inline_functions = false});
  ir::Graph& graph = model.graph();
  constexpr std::size_t kMostListed = 100;
  if (arguments.dot) {
    fmt::print("{}", tasks::show_dot(graph));
  } else if (arguments.summary || (!arguments.all && graph.operator_count() > kMostListed)) {
    fmt::print("{}{}", tasks::overview(graph), arguments.summary ? "" : "\n--all lists every operator\n");
  } else {
    fmt::print("{}", tasks::show_text(graph));
  }
  return 0;
}

}  // namespace regraft::tools
