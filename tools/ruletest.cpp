// ruletest: `regraft test` for a build of the engine alone, so without ONNX's inference and evaluation.
#include <CLI/CLI.hpp>

#include "grammar/compilation.hpp"
#include "tools/front.hpp"
#include <regraft/engine/plugin.hpp>
#include <regraft/engine/testing.hpp>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): declaring options throws only on a bug here
  using namespace regraft;
  std::vector<std::string> files;
  std::vector<std::string> folders;
  std::vector<std::string> plugins;
  CLI::App app("Runs the `test` lines of rule files.", "ruletest");
  app.set_version_flag("--version", REGRAFT_VERSION);
  app.add_option("FILE", files, "Rule files")->required();
  app.add_option("-I", folders, "A folder in which `use` looks")->type_name("DIR")->allow_extra_args(false);
  app.add_option("--plugin", plugins, "A library with a host's functions")
      ->type_name("FILE.so")
      ->allow_extra_args(false);
  return tools::run_program<CLI::ParseError>(app, argc, argv, [&] {
    std::vector<grammar::Root> roots(files.size());
    std::ranges::transform(files, roots.begin(), [](const std::string& file) { return grammar::Root{file}; });
    engine::Rulebook book;
    for (const std::string& file : plugins) book.add(engine::load_plugin(file));
    const auto unit =
        book.load(roots, {.search = {.folders = {folders.begin(), folders.end()}}}, tools::wants_colour(stderr));
    const engine::TestReport report = run_tests(book, unit, unit);
    fmt::print("{}", render(report, *unit, tools::wants_colour(stdout)));
    return report.failures.empty() ? 0 : tools::kBadInput;
  });
}
