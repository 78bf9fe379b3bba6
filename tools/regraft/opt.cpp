// regraft opt
#include <fmt/format.h>
#include <unistd.h>

#include <chrono>

#include "support/output_file.hpp"
#include "tools/regraft/report.hpp"
#include "tools/regraft/rewriting.hpp"
#include "tools/regraft/tensors.hpp"
#include "tools/tasks/check.hpp"
#include <regraft/support/error.hpp>
#include <regraft/tools/html_report.hpp>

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
  if (left.empty() || right.empty()) return false;
  return absolute(left).lexically_normal() == absolute(right).lexically_normal() || equivalent(left, right, ignored);
}

/// The model may replace its own input, but no other file of the run may be written over one that the run names.
void require_distinct_files(const OptArguments& arguments, const std::string& output) {
  std::vector<std::filesystem::path> taken = tasks::files_of(arguments.input);
  std::ranges::copy(tasks::files_of(output), std::back_inserter(taken));
  std::ranges::copy_if(arguments.rules, std::back_inserter(taken), [](const std::string& source) {
    return std::holds_alternative<grammar::Root>(tasks::rule_source(source));
  });
  const std::string name = arguments.external_data.value_or("");
  const std::string data = name.empty() ? "" : std::filesystem::path(output).replace_filename(name);
  for (const std::string& path : {data, arguments.report, arguments.html}) {
    if (path.empty()) continue;
    if (std::ranges::any_of(taken, [&](const auto& file) { return is_same_file(path, file); }))
      throw Error("{}: this would overwrite a model, its weights, rules or a report", path);
    taken.emplace_back(path);
  }
}

std::optional<OutputFile> open_if_named(const std::string& path) {
  return path.empty() ? std::nullopt : std::make_optional<OutputFile>(path);
}

tasks::CheckOptions check_options(const OptArguments& arguments, const Rewriting& rewriting, const ir::Graph& graph) {
  CompilingArguments files;
  files.input_folder = arguments.input_folder;
  files.input_files = arguments.input_files;
  const auto inputs = read_inputs(files, declared_inputs(graph));
  const auto read = [&](bool is_upgraded) {
    return tasks::read_model(rewriting.input, rewriting.book,
                             is_upgraded ? rewriting.preparation : rewriting.preparation.at_own_opset());
  };
  return {.read = read,
          .file = arguments.input.ends_with(".onnx") && rewriting.preparation.surgery.empty() ? arguments.input : "",
          .inputs = {inputs.begin(), inputs.end()},
          .tolerance = arguments.tolerance,
          .progress = [](const std::string& line) { fmt::print(stderr, "regraft: {}\n", line); }};
}

std::string describe_data(const std::vector<std::filesystem::path>& written,
                          const std::vector<std::filesystem::path>& abandoned) {
  std::string text;
  for (const std::filesystem::path& file : written) text += fmt::format("the weights are in {}\n", file.string());
  for (const std::filesystem::path& file : abandoned) {
    if (std::ranges::none_of(written, [&](const auto& other) { return is_same_file(file, other); }))
      text += fmt::format("the model no longer uses {}, which is left in place\n", file.string());
  }
  return text.empty() ? text : '\n' + text;
}

}  // namespace

int opt(const OptArguments& arguments) {
  Rewriting rewriting(arguments);
  rewriting.preparation.value_info = arguments.value_info;
  rewriting.preparation.external_data = arguments.external_data;
  const std::string output = arguments.output == "-" ? "/dev/stdout" : arguments.output;
  if (arguments.output == "-" && isatty(STDOUT_FILENO) != 0) throw Error("a model is not written to a terminal");
  require_distinct_files(arguments, output);
  // Opened first, so that a file that cannot be written stops the run before the model is replaced.
  std::optional<OutputFile> report = open_if_named(arguments.report);
  std::optional<OutputFile> html = open_if_named(arguments.html);

  Stopwatch watch;
  Seconds seconds;
  tasks::Model model = rewriting.read_model();
  for (const std::filesystem::path& file : model.data_files()) {
    if (is_same_file(file, arguments.report) || is_same_file(file, arguments.html))
      throw Error("{}: a report would overwrite the model's weights", file.string());
  }
  const Census before = tasks::census(model.graph());
  std::array<onnx::Work, 2> work{onnx::measure_work(model.graph())};
  rewriting.options.kept = tasks::nodes_matching(model.graph(), arguments.kept);
  engine::Options options = rewriting.options;
  std::optional<HtmlReport> page;
  if (html) {
    page.emplace(model.graph(), rewriting.pipeline);
    options.listener = [&](const ir::Graph& graph, const engine::Change& rewrite) {
      if (rewriting.options.listener) rewriting.options.listener(graph, rewrite);
      page->record(graph, rewrite);
    };
  }
  seconds.read = watch.lap();
  const engine::Outcome outcome = model.rewrite(rewriting.pipeline, options);
  seconds.rewrite = watch.lap();
  const auto abandoned =
      is_same_file(arguments.input, output) ? model.data_files() : std::vector<std::filesystem::path>{};
  if (arguments.check) {
    tasks::check(model, outcome, rewriting.pipeline, rewriting.options,
                 check_options(arguments, rewriting, model.graph()));
    watch.lap();
  }
  const std::size_t identities = model.write(output);
  seconds.write = watch.lap();

  Census after = tasks::census(model.graph());
  if (identities > 0) after["Identity"] += identities;
  work.back() = onnx::measure_work(model.graph());
  if (report) {
    report->write(json_report(model.graph(), before, after, work, outcome, seconds));
    report->commit();
  }
  if (html) {
    html->write(page->html(std::filesystem::path(arguments.input).filename(), model.graph(), outcome));
    html->commit();
  }
  if (!is_same_file(output, "/dev/stdout")) {
    fmt::print("{}{}{}{}", tasks::work_table(work), tasks::summary(before, after, outcome),
               tasks::unknown_versions(model.graph()), describe_data(model.data_files(), abandoned));
  }
  return 0;
}

}  // namespace regraft::tools
