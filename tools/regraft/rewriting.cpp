#include "tools/regraft/rewriting.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <set>

#include "ir/onnx/upgrade.hpp"
#include "ir/specialise.hpp"
#include "tools/front.hpp"
#include "tools/standard.hpp"

namespace regraft::tools {
namespace {

std::pair<std::string, std::string> split_assignment(const std::string& text) {
  const std::size_t equals = text.find('=');
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void trace(const ir::Graph& graph, const engine::Rewrite& rewrite, std::size_t number) {
  std::vector<std::string> results;
  for (const engine::Replacement& replacement : rewrite.replacements)
    results.push_back(graph.describe(graph.producer(replacement.to)));
  fmt::print(stderr, "{}: {} ({}:{}): {} => {}\n", number, rewrite.rule->name, rewrite.rule->path, rewrite.rule->line,
             graph.describe(rewrite.root), fmt::join(results, ", "));
}

}  // namespace

std::vector<std::string> rule_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    std::set<std::string> inside;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".rules" && entry.is_regular_file()) inside.insert(entry.path().string());
    }
    if (inside.empty()) throw Error("{}: this folder has no .rules files", path);
    files.insert(files.end(), inside.begin(), inside.end());
  }
  return files;
}

bool is_rule_file(const std::string& argument) { return argument.find_first_of("./") != std::string::npos; }

std::shared_ptr<const engine::Shelf> load_rules(engine::Rulebook& book, const std::vector<std::string>& files,
                                                const std::vector<std::string>& warnings,
                                                const std::vector<std::string>& folders) {
  grammar::CompileOptions options{.search = {.folders = {folders.begin(), folders.end()}}};
  for (const std::string& flag : warnings) options.warnings.apply(flag);
  std::vector<grammar::Root> roots;
  roots.reserve(files.size());
  for (const std::string& file : files) roots.push_back({file});
  const bool colour = wants_colour(stderr);
  auto shelf = book.load(roots, std::move(options), colour);
  fmt::print(stderr, "{}", shelf->compilation->diagnostics.render(shelf->compilation->sources, colour));
  return shelf;
}

std::shared_ptr<const engine::Shelf> load_rule_paths(engine::Rulebook& book, const TestArguments& arguments) {
  std::vector<std::string> folders = arguments.folders;
  for (const std::string& path : arguments.paths) {
    if (std::filesystem::is_directory(path)) folders.push_back(path);
  }
  return load_rules(book, rule_files(arguments.paths), arguments.warnings, folders);
}

Rewriting::Rewriting(const RewritingArguments& given)
    : arguments(given),
      book(standard_rulebook()),
      options{.lossy = given.lossy, .disabled = given.disabled, .fuel = given.fuel, .budget = given.budget} {
  for (const std::string& name : given.rules.empty() ? std::vector<std::string>{"default"} : given.rules) {
    if (name == "none") continue;
    const engine::Pipeline part = is_rule_file(name)
                                      ? engine::Rulebook::pipeline_of_file(load_rules(book, {name}, given.warnings))
                                      : book.pipeline(name);
    const auto is_lossy = [](const engine::Rule& rule) { return rule.entry().fidelity == grammar::Fidelity::lossy; };
    const auto rules = part.phases | std::views::join;
    if (!given.lossy && std::ranges::any_of(rules, is_lossy) && std::ranges::all_of(rules, is_lossy)) {
      fmt::print(stderr, "regraft: warning: `{}` is lossy, so it runs only with --lossy\n", name);
    }
    pipeline.then(part);
  }
  for (const std::string& setting : given.settings) {
    auto [name, value] = split_assignment(setting);
    options.settings[name] = std::move(value);
  }
  if (given.trace) {
    options.listener = [count = std::size_t{0}](const ir::Graph& graph, const engine::Rewrite& rewrite) mutable {
      trace(graph, rewrite, ++count);
    };
  }
}

onnx::Model Rewriting::read_model() const {
  std::map<std::string, std::int64_t, std::less<>> sizes;
  for (const std::string& dimension : arguments.dimensions) {
    const auto [name, text] = split_assignment(dimension);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), sizes[name]);
    if (error != std::errc{} || end != text.data() + text.size() || sizes[name] < 0)
      throw Error("--dim {}: `{}` is not a size", name, text);
  }
  onnx::Model model = onnx::read_model(arguments.input, book.dialects(), {.inline_functions = true});
  if (arguments.opset) onnx::upgrade_opset(model, *arguments.opset);
  if (!sizes.empty()) ir::fix_dimensions(model.graph, sizes);
  return model;
}

}  // namespace regraft::tools
