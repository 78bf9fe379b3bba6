// regraft test
#include <fmt/format.h>

#include "engine/testing.hpp"
#include "tools/front.hpp"
#include "tools/regraft/rewriting.hpp"
#include "tools/standard.hpp"

namespace regraft::tools {

int test(const TestArguments& arguments) {
  engine::Rulebook book = standard_rulebook();
  const auto shelf = load_rule_paths(book, arguments);
  const engine::TestReport report = run_tests(book, shelf, shelf);
  for (const auto* diagnostics : {&report.failures, &report.untested}) {
    for (const grammar::Diagnostic& diagnostic : *diagnostics)
      fmt::print("{}", render(diagnostic, shelf->compilation->sources, wants_colour(stdout)));
  }
  if (report.skipped > 0)
    fmt::print("Tests of rules that call an `extern fn` are skipped; the host runs those, with `run_tests`.\n");
  fmt::print("{} passed, {} failed{}\n", report.passed, report.failures.size(),
             report.skipped > 0 ? fmt::format(", {} skipped", report.skipped) : "");
  return report.failures.empty() && (report.untested.empty() || std::ranges::count(arguments.warnings, "error") == 0)
             ? 0
             : kBadInput;
}

}  // namespace regraft::tools
