// Separate graphs may be rewritten at once under one rulebook. `./dev test --threads` runs this under ThreadSanitizer.
#include <catch2/catch_test_macros.hpp>
#include <future>
#include <latch>

#include "dialects/onnx/file/text.hpp"
#include "grammar/modules.hpp"
#include "tests/engine/random_graph.hpp"
#include "toy.rules.hpp"
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/engine/explain.hpp>
#include <regraft/rules/standard.hpp>

using namespace regraft;

namespace {

/// The threads go first, so that whatever is made on first use is made by them.
void require_same_in_parallel(const std::function<std::string()>& work) {
  constexpr int kThreads = 4;
  std::latch start(kThreads);
  std::array<std::future<std::string>, kThreads> results;
  for (auto& result : results) {
    result = std::async(std::launch::async, [&] {
      start.arrive_and_wait();
      return work();
    });
  }
  for (const auto& result : results) result.wait();
  const std::string alone = work();
  REQUIRE_FALSE(alone.empty());
  for (auto& result : results) CHECK((result.get() == alone));
}

std::vector<std::string> binary_traps() {
  std::vector<std::string> models;
  for (const auto& file : std::filesystem::directory_iterator(REGRAFT_SOURCE_DIR "/tests/traps"))
    models.push_back(onnx::text_to_binary(grammar::read_text(file.path())));
  return models;
}

std::string optimise(const std::vector<std::string>& models, const engine::Rulebook& book) {
  std::string results;
  for (const std::string& bytes : models) {
    onnx::Model model = onnx::parse_model(bytes, book.dialects(), {.inline_functions = true});
    rewrite(model.graph, book.pipeline("default"));
    results += onnx::serialize_model(model);
  }
  return results;
}

}  // namespace

TEST_CASE("threads share the standard rules") {
  const std::vector<std::string> models = binary_traps();
  const engine::Rulebook book = standard_rulebook();
  require_same_in_parallel([&] { return optimise(models, book); });
}

TEST_CASE("threads make rulebooks of their own, and compile rules into them") {
  const std::vector<std::string> models = binary_traps();
  require_same_in_parallel([&] {
    engine::Rulebook book = standard_rulebook();
    book.load_text("use casts; use constants; pipeline default { casts; constants; }");
    return optimise(models, book);
  });
}

TEST_CASE("threads share interpreted rules") {
  engine::Rulebook book;
  book.add(toy_rules());
  const engine::Pipeline pipeline = book.load_text("use toy; set default { merge; operator_alternatives; }");
  require_same_in_parallel([&] {
    std::string results;
    for (unsigned seed = 0; seed < 20; ++seed) {
      tests::RandomGraph random(book, seed);
      results += std::to_string(explain(random.graph, pipeline.phases[0][0]).misses.size());
      rewrite(random.graph, pipeline);
      results += random.listing();
    }
    return results;
  });
}
