// regraft show
#include "tools/tasks/show.hpp"

#include <fmt/base.h>

#include "tools/regraft/commands.hpp"
#include "tools/tasks/models.hpp"

namespace regraft::tools {

int show(const ShowArguments& arguments) {
  const engine::Rulebook book = standard_rulebook(tasks::format_of(arguments.input));
  tasks::Model model = tasks::read_model(arguments.input, book, {.inline_functions = false});
  fmt::print("{}", arguments.dot ? tasks::show_dot(model.graph()) : tasks::show_text(model.graph()));
  return 0;
}

}  // namespace regraft::tools
