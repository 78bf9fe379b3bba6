// regraft show
#include "tools/tasks/show.hpp"

#include <fmt/base.h>

#include "ir/onnx/model.hpp"
#include "tools/regraft/commands.hpp"
#include "tools/standard.hpp"

namespace regraft::tools {

int show(const ShowArguments& arguments) {
  onnx::Model model = onnx::read_model(arguments.input, standard_rulebook().dialects());
  fmt::print("{}", arguments.dot ? tasks::show_dot(model.graph) : tasks::show_text(model.graph));
  return 0;
}

}  // namespace regraft::tools
