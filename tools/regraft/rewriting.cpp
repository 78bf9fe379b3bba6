#include "tools/regraft/rewriting.hpp"

#include <fmt/ranges.h>
#include <strings.h>

#include <charconv>
#include <set>

#include "tools/front.hpp"

namespace regraft::tools {
namespace {

void trace(const ir::Graph& graph, const engine::Change& rewrite, std::size_t number) {
  std::vector<std::string> results;
  for (const engine::Replacement& replacement : rewrite.replacements)
    results.push_back(graph.describe(graph.producer(replacement.to)));
  fmt::print(stderr, "{}: {} ({}:{}): {} => {}\n", number, rewrite.rule->name, rewrite.rule->path, rewrite.rule->line,
             graph.describe(rewrite.root), fmt::join(results, ", "));
}

void print_diagnostics(const grammar::Compilation& compilation) {
  const bool colour = wants_colour(stderr);
  compilation.require_success(colour);
  fmt::print(stderr, "{}", compilation.diagnostics.render(compilation.sources, colour));
}

std::vector<tasks::RuleSource> rule_sources(const std::vector<std::string>& words) {
  std::vector<tasks::RuleSource> sources(words.size());
  std::ranges::transform(words, sources.begin(), tasks::rule_source);
  return sources;
}

/// Of `1,3,height,width`.
std::vector<tasks::Size> read_shape(std::string_view input, std::string_view text) {
  std::vector<tasks::Size> sizes;
  for (const auto part : text | std::views::split(',')) {
    const std::string_view word(part.begin(), part.end());
    const auto is_of_a_name = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
    std::int64_t size = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), size);
    if (error == std::errc{} && end == word.data() + word.size() && size >= 0) {
      sizes.emplace_back(size);
    } else if (error == std::errc::invalid_argument && !word.empty() && std::ranges::all_of(word, is_of_a_name)) {
      sizes.emplace_back(std::string(word));
    } else {
      throw Error("--shape {}: `{}` is neither a size nor a name", input, word);
    }
  }
  return sizes;
}

tasks::Surgery surgery_of(const RewritingArguments& given) {
  tasks::Surgery surgery{.from = given.from, .to = given.to, .constant_initializers = given.constant_initializers};
  for (const std::string_view shape : given.shapes) {
    const std::size_t equals = shape.rfind('=');
    surgery.shapes[std::string(shape.substr(0, equals))] =
        read_shape(shape.substr(0, equals), shape.substr(equals + 1));
  }
  return surgery;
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
      if (strcasecmp(entry.path().extension().c_str(), ".rules") == 0 && entry.is_regular_file())
        inside.insert(entry.path().string());
    }
    if (inside.empty()) throw Error("{}: this folder has no .rules files", path);
    files.insert(files.end(), inside.begin(), inside.end());
  }
  return files;
}

tasks::LoadOptions load_options(const TestArguments& arguments) {
  tasks::LoadOptions options{arguments.warnings, arguments.folders, print_diagnostics};
  for (const std::string& path : arguments.paths) {
    if (std::filesystem::is_directory(path)) options.folders.push_back(path);
  }
  return options;
}

std::shared_ptr<const engine::RuleUnit> load_rule_paths(engine::Rulebook& book, const TestArguments& arguments) {
  std::vector<grammar::Root> roots;
  for (const std::string& file : rule_files(arguments.paths)) roots.push_back({file});
  return tasks::load_rules(book, roots, load_options(arguments));
}

std::pair<std::string, std::string> split_assignment(const std::string& text) {
  const std::size_t equals = text.find('=');
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::int64_t read_size(const std::string& dimension, const std::string& text) {
  std::int64_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error != std::errc{} || end != text.data() + text.size() || size < 0)
    throw Error("--dim {}: `{}` is not a size", dimension, text);
  return size;
}

Rewriting::Rewriting(const RewritingArguments& given)
    : Rules(
          rule_sources(given.rules),
          {.warnings = given.warnings, .folders = given.folders, .review = print_diagnostics, .plugins = given.plugins},
          tasks::format_of(given.input),
          given.target ? std::optional(tasks::rule_source(*given.target)) : std::nullopt),
      input(given.input),
      preparation{.opset = given.opset,
                  .target = pipeline.target,
                  .trust_shapes = given.trust_shapes,
                  .surgery = surgery_of(given),
                  .kept = given.kept},
      options{.lossy = given.lossy, .disabled = rules_of(given.disabled), .fuel = given.fuel, .budget = given.budget} {
  for (const std::string& name : all_lossy) {
    if (!given.lossy) fmt::print(stderr, "regraft: warning: `{}` is lossy, so it runs only with --lossy\n", name);
  }
  for (const std::string& dimension : given.dimensions) {
    const auto [name, text] = split_assignment(dimension);
    const std::size_t colon = given.takes_ranges ? text.find(':') : std::string::npos;
    if (colon == std::string::npos) {
      preparation.dimensions[name] = read_size(name, text);
    } else {
      ranges[name] = {read_size(name, text.substr(0, colon)), read_size(name, text.substr(colon + 1))};
    }
  }
  for (const std::string& setting : given.settings) {
    auto [name, value] = split_assignment(setting);
    options.settings[name] = std::move(value);
  }
  if (given.trace) {
    options.listener = [count = std::size_t{0}](const ir::Graph& graph, const engine::Change& rewrite) mutable {
      if (rewrite.rule != nullptr) trace(graph, rewrite, ++count);
    };
  }
}

}  // namespace regraft::tools
