// regraft test
#include "grammar/compilation.hpp"
#include "tools/front.hpp"
#include "tools/regraft/rewriting.hpp"
#include <regraft/engine/testing.hpp>

namespace regraft::tools {

int test(const TestArguments& arguments) {
  engine::Rulebook book = tasks::rulebook_with(arguments.plugins);
  const auto unit = load_rule_paths(book, arguments);
  const engine::TestReport report = run_tests(book, unit, unit);
  fmt::print("{}", render(report, *unit, wants_colour(stdout)));
  return report.failures.empty() && (report.untested.empty() || std::ranges::count(arguments.warnings, "error") == 0)
             ? 0
             : kBadInput;
}

}  // namespace regraft::tools
