// regraft opt
#include <fmt/base.h>

#include <chrono>

#include "ir/error.hpp"
#include "ir/output_file.hpp"
#include "tools/regraft/page.hpp"
#include "tools/regraft/report.hpp"
#include "tools/regraft/rewriting.hpp"
#include "verify/check.hpp"

namespace regraft::tools {
namespace {

class Stopwatch {
 public:
  /// The seconds since the last call.
  double lap() {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

bool is_same_file(const std::filesystem::path& left, const std::filesystem::path& right) {
  std::error_code ignored;
  return absolute(left).lexically_normal() == absolute(right).lexically_normal() || equivalent(left, right, ignored);
}

std::optional<ir::OutputFile> open_beside(const std::string& path, std::initializer_list<std::string> others) {
  if (path.empty()) return std::nullopt;
  for (const std::string& other : others) {
    for (const std::filesystem::path& file : tasks::files_of(other)) {
      if (!file.empty() && is_same_file(path, file)) throw Error("{}: this would overwrite a model or a report", path);
    }
  }
  return std::make_optional<ir::OutputFile>(path);
}

}  // namespace

int opt(const OptArguments& arguments) {
  const Rewriting rewriting(arguments);
  // Opened first, so that a file that cannot be written stops the run before the model is replaced.
  std::optional<ir::OutputFile> report = open_beside(arguments.report, {arguments.input, arguments.output});
  std::optional<ir::OutputFile> html =
      open_beside(arguments.html, {arguments.input, arguments.output, arguments.report});
  Page page(rewriting.pipeline);
  engine::Options options = rewriting.options;
  if (html) {
    options.listener = [&](const ir::Graph& graph, const engine::Change& rewrite) {
      if (rewriting.options.listener) rewriting.options.listener(graph, rewrite);
      page.record(graph, rewrite);
    };
  }

  Stopwatch watch;
  Seconds seconds;
  tasks::Model model = rewriting.read_model();
  const Census before = tasks::census(model.graph());
  seconds.read = watch.lap();
  const engine::Outcome outcome = rewrite(model.graph(), rewriting.pipeline, options);
  seconds.rewrite = watch.lap();
  if (arguments.check) {
    const auto read = [&] { return std::move(rewriting.read_model().graph()); };
    const int trials = verify::check(read, model.graph(), outcome, rewriting.pipeline, rewriting.options);
    fmt::print(stderr, "regraft: the results agree on {} set{} of inputs\n", trials, trials == 1 ? "" : "s");
    watch.lap();
  }
  const std::size_t identities = model.write(arguments.output);
  seconds.write = watch.lap();

  Census after = tasks::census(model.graph());
  if (identities > 0) after["Identity"] += identities;
  if (report) {
    report->write(json_report(model.graph(), before, after, outcome, seconds));
    report->commit();
  }
  if (html) {
    html->write(page.html(std::filesystem::path(arguments.input).filename(), before, after, outcome));
    html->commit();
  }
  if (!is_same_file(arguments.output, "/dev/stdout")) fmt::print("{}", tasks::summary(before, after, outcome));
  return 0;
}

}  // namespace regraft::tools
