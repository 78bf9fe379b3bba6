// From the arguments that the commands share to a model and the rules to run on it.
#pragma once

#include "tools/regraft/commands.hpp"
#include "tools/tasks/models.hpp"
#include "tools/tasks/rules.hpp"

namespace regraft::tools {

/// The files named, and the rule files in the folders named.
std::vector<std::string> rule_files(const std::vector<std::string>& paths);

/// They print the warnings, and let files `use` those in the folders named.
tasks::LoadOptions load_options(const TestArguments& arguments);
/// Loads rule files and folders of them, and prints the warnings about them.
std::shared_ptr<const engine::RuleUnit> load_rule_paths(engine::Rulebook& book, const TestArguments& arguments);

/// Of `NAME=VALUE`.
std::pair<std::string, std::string> split_assignment(const std::string& text);
std::int64_t read_size(const std::string& dimension, const std::string& text);

struct Rewriting : tasks::Rules {
  /// Throws on a mistake in the rules, before any model is read.
  explicit Rewriting(const RewritingArguments& given);

  [[nodiscard]] auto read_model() const { return tasks::read_model(input, book, preparation); }
  [[nodiscard]] auto read_onnx_model() const { return tasks::read_onnx_model(input, book, preparation); }

  std::string input;
  tasks::Preparation preparation;
  engine::Options options;
  std::map<std::string, ir::Bounds, std::less<>> ranges;
};

}  // namespace regraft::tools
