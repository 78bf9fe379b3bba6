// From a graph to a compiled program.
#pragma once

#include <functional>
#include <optional>

#include "backends/rocm/runtime/cache.hpp"
#include "backends/rocm/session.hpp"
#include "engine/rewrite.hpp"

namespace regraft::rocm {

struct CompileOptions {
  Architecture architecture;
  /// Any of the inputs. They settle dynamic dimensions, and those that decide shapes are built in.
  Inputs inputs;
  /// Whether matrix products go to the vendor's BLAS. By default they do if it is installed.
  std::optional<bool> use_blas;
  Cache cache;
  /// What runs before the backend's own rules. By default it is the pipeline `default`.
  std::optional<engine::Pipeline> simplification;
  engine::Options rewriting;
  /// Told what is about to be done.
  std::function<void(const std::string&)> progress;
};

struct Compiled {
  Program program;
  engine::Outcome outcome;
};

/// Rewrites the graph, which must have been made with the dialects of `book`. Throws if a dimension stays dynamic, and
/// with all their names if operators have no kernel.
///
///     const engine::Rulebook book = standard_rulebook();
///     onnx::Model model = onnx::read_model("model.onnx", book.dialects(), {.inline_functions = true});
///     save(compile(model.graph, book, {Architecture::named("gfx942")}).program, "compiled");
Compiled compile(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options);

}  // namespace regraft::rocm
