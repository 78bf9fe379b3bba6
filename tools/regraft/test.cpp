// regraft test
#include <fmt/format.h>

#include "engine/testing.hpp"
#include "tools/front.hpp"
#include "tools/regraft/rewriting.hpp"
#include "tools/standard.hpp"

namespace regraft::tools {
namespace {

std::vector<std::string> rule_files(const std::filesystem::path& path) {
  if (!is_directory(path)) return {path.string()};
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    if (entry.path().extension() == ".rules" && entry.is_regular_file()) files.push_back(entry.path().string());
  }
  if (files.empty()) throw Error("{}: this folder has no .rules files", path.string());
  std::ranges::sort(files);
  return files;
}

}  // namespace

int test(const TestArguments& arguments) {
  std::vector<std::string> files;
  std::vector<std::string> folders = arguments.folders;
  for (const std::string& path : arguments.paths) {
    std::ranges::copy(rule_files(path), std::back_inserter(files));
    if (std::filesystem::is_directory(path)) folders.push_back(path);
  }
  engine::Rulebook book = standard_rulebook();
  const auto shelf = load_rules(book, files, arguments.warnings, folders);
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
