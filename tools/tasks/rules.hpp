// From names, files and text to rules that can run.
#pragma once

#include <functional>
#include <variant>

#include "grammar/compilation.hpp"
#include <regraft/rules/standard.hpp>

namespace regraft::tasks {

struct LoadOptions {
  std::vector<std::string> warnings;  ///< What follows `-W`.
  std::vector<std::string> folders;   ///< Where `use` looks.
  /// Sees each compilation first, to report its diagnostics. If it lets errors pass, loading throws a `CompileError`.
  std::function<void(const grammar::Compilation&)> review;
  std::vector<std::string> plugins;  ///< Shared libraries.
};

/// The standard one, with these plug-ins.
engine::Rulebook rulebook_with(std::span<const std::string> plugins, Format format = Format::onnx);

std::shared_ptr<const grammar::Compilation> compile_rules(const engine::Rulebook& book,
                                                          std::span<const grammar::Root> roots,
                                                          const LoadOptions& options);
std::shared_ptr<const engine::RuleUnit> load_rules(engine::Rulebook& book, std::span<const grammar::Root> roots,
                                                   const LoadOptions& options);

/// The name of a rule, a set or a pipeline, or else rules to load.
using RuleSource = std::variant<std::string, grammar::Root>;

/// A word with a dot or a slash in it is a file.
RuleSource rule_source(const std::string& word);

/// The standard library, what was loaded on top of it, and the pipeline that runs each source in turn.
struct Rules {
  /// No source means `default`, which is the target's pipeline or else the standard one, and `none` names no rules. A
  /// `target` that is a file stands for its last one.
  explicit Rules(std::span<const RuleSource> sources, const LoadOptions& options = {}, Format format = Format::onnx,
                 const std::optional<RuleSource>& target = {});

  /// With each set or pipeline replaced by those of its rules that are to run. Any other name stays.
  [[nodiscard]] std::vector<std::string> rules_of(std::span<const std::string> names) const;

  engine::Rulebook book;
  engine::Pipeline pipeline;
  std::vector<std::string> all_lossy;  ///< The sources that do nothing unless lossy rules are allowed.
};

}  // namespace regraft::tasks
