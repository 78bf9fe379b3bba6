// any_method MODEL ARCHITECTURE SEED FOLDER compiles with a random method for each product and attention, since tuning
// may choose any.
#include <random>
#include <span>

#include "backends/rocm/plan/planner.hpp"
#include "backends/rocm/stages.hpp"
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/rules/standard.hpp>

int main(int count, char** words) try {
  using namespace regraft;
  const std::vector<std::string> arguments(words + 1, words + count);
  const engine::Rulebook book = standard_rulebook();
  onnx::Model model = onnx::read_model(arguments.at(0), book.dialects());
  const rocm::CompileOptions options{rocm::Architecture::named(arguments.at(1))};
  const rocm::Lowered lowered = lower(model.graph, book, options);

  rocm::MethodChoices choices{options.architecture};
  static_cast<void>(
      plan(model.graph, lowered.interface, choose_regimes(model.graph, lowered.interface, SIZE_MAX), choices));
  std::mt19937 random(std::stoi(arguments.at(2)));
  for (auto& [problem, method] : choices.methods) {
    const std::vector<rocm::Estimate> candidates = choices.candidates(problem);
    method = candidates[random() % candidates.size()].method;
  }
  save(generate(model.graph, lowered.interface, choices, options), arguments.at(3));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
