// Checks that a run of the rules kept a model's results, with each judge that can tell.
#pragma once

#include "tools/tasks/losses.hpp"
#include "tools/tasks/models.hpp"
#include <regraft/engine/rewrite.hpp>
#include <regraft/ir/evaluation.hpp>

namespace regraft::tasks {

struct CheckOptions {
  /// Reads the model anew: as the rules got it, or else at its own opset.
  std::function<Model(bool is_upgraded)> read;
  std::filesystem::path file;       ///< What the runtime can load as the original, if there is such a file.
  std::filesystem::path package;    ///< As in `OnnxRuntime::find`.
  eval::Inputs inputs;              ///< To try first. After lossy rules, no others are tried.
  std::optional<double> tolerance;  ///< For each output's `Loss::error`.
  /// Hears each step and each verdict, as a line.
  std::function<void(const std::string&)> progress;
};

/// ONNX Runtime judges where it is installed and runs the original. The evaluator, which is stricter and much slower,
/// judges otherwise, and a small model as well. Throws if the results differ, or if neither can tell. After lossy
/// rules or with a tolerance, it tells and returns how far each output has moved.
std::vector<Loss> check(Model& rewritten, const engine::Outcome& outcome, const engine::Pipeline& pipeline,
                        const engine::Options& rewriting, const CheckOptions& options);

}  // namespace regraft::tasks
