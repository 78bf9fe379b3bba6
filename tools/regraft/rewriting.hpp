// From the arguments that the commands share to a model and the rules to run on it.
#pragma once

#include "ir/onnx/model.hpp"
#include "tools/regraft/commands.hpp"

namespace regraft::tools {

/// The files named, and the rule files in the folders named.
std::vector<std::string> rule_files(const std::vector<std::string>& paths);

/// Loads rule files, and prints the warnings about them.
std::shared_ptr<const engine::Shelf> load_rules(engine::Rulebook& book, const std::vector<std::string>& files,
                                                const std::vector<std::string>& warnings,
                                                const std::vector<std::string>& folders = {});

/// The same for files and folders of them.
std::shared_ptr<const engine::Shelf> load_rule_paths(engine::Rulebook& book, const TestArguments& arguments);

/// Whether `--rules` takes this for a file, not for a name.
bool is_rule_file(const std::string& argument);

struct Rewriting {
  /// Throws on a mistake in the rules, before any model is read.
  explicit Rewriting(const RewritingArguments& given);

  /// With its functions inlined, its opset upgraded and its dimensions fixed.
  [[nodiscard]] onnx::Model read_model() const;

  const RewritingArguments& arguments;
  engine::Rulebook book;
  engine::Pipeline pipeline;
  engine::Options options;
};

}  // namespace regraft::tools
