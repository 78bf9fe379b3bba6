// Prints the seconds that one pass of a compiled set takes over a model: `host MODEL SET`.
#include <fmt/base.h>

#include <chrono>

#include <regraft/dialects/onnx/model.hpp>
#include <regraft/engine/rewrite.hpp>
#include <regraft/rules/standard.hpp>

/// rules.py generates these.
const regraft::engine::Library& idle_rules();

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape): the benchmark reports a crash
  regraft::engine::Rulebook book = regraft::standard_rulebook();
  book.add(idle_rules());
  regraft::onnx::Model model = regraft::onnx::read_model(argv[1], book.dialects());
  const auto began = std::chrono::steady_clock::now();
  const regraft::engine::Outcome outcome = rewrite(model.graph, book.pipeline(argv[2]), {.lossy = true});
  fmt::print("{}\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  return outcome.fired.empty() ? 0 : 1;
}
