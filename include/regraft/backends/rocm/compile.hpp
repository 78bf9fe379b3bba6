// From a graph to a compiled program.
#pragma once

#include <functional>
#include <optional>

#include <regraft/backends/rocm/cache.hpp>
#include <regraft/backends/rocm/session.hpp>
#include <regraft/engine/rewrite.hpp>

namespace regraft::rocm {

/// The least and the most that dimensions may be, by name.
using Ranges = std::map<std::string, ir::Bounds, std::less<>>;

/// An output, and the input that takes it in the next run. A `*` in both stands for any text, the same in each.
struct StateNames {
  std::string output;
  std::string input;
};

struct CompileOptions {
  Architecture architecture;
  /// Any of the inputs. They settle the dimensions that have no range, and those that decide shapes are built in.
  Inputs inputs;
  /// Whether matrix products go to the vendor's BLAS. By default each does if that is usable and should be faster.
  std::optional<bool> use_blas;
  Cache cache;
  /// What runs before the backend's own rules. By default it is the pipeline `default`.
  std::optional<engine::Pipeline> simplification;
  engine::Options rewriting;
  /// Told what is about to be done.
  std::function<void(const std::string&)> progress;
  /// A device of the architecture, on which to time the ways to compute each product. Without it they are estimated.
  Device* tune_on = nullptr;
  /// For dimensions that stay variable, as those do that nothing settles.
  Ranges ranges;
  /// The outputs that a session keeps on the device, as inputs of its next run: `{"present.*", "past.*"}`.
  std::vector<StateNames> states;
};

struct Compiled {
  Program program;
  engine::Outcome outcome;
};

/// Rewrites the graph, which must have been made with the dialects of `book`. Throws, with all their names, if
/// operators have no kernel.
///
///     const engine::Rulebook book = standard_rulebook();
///     onnx::Model model = onnx::read_model("model.onnx", book.dialects(), {.inline_functions = true});
///     save(compile(model.graph, book, {Architecture::named("gfx942")}).program, "compiled");
Compiled compile(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options);

}  // namespace regraft::rocm
