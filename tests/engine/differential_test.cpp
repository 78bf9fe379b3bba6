// Generated matchers and the interpreter must do the very same.
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "engine/explain.hpp"
#include "engine/external.hpp"
#include "engine/testing.hpp"
#include "guarantees.rules.hpp"
#include "random_sets.rules.hpp"
#include "tests/engine/toy_graph.hpp"
#include "tools/standard.hpp"
#include "toy.rules.hpp"

using namespace regraft;
using namespace regraft::engine;
using tests::ToyGraph;

namespace {

void require_tests_pass(const Rulebook& book, const Options& options = {}) {
  const auto compiled = book.shelves().back();
  const auto plan = interpreted(compiled);
  for (const auto& subject : {compiled, plan}) {
    const TestReport report = run_tests(book, plan, subject, options);
    for (const auto* diagnostics : {&report.failures, &report.untested}) {
      for (const grammar::Diagnostic& diagnostic : *diagnostics)
        FAIL_CHECK(render(diagnostic, plan->compilation->sources, false));
    }
    CHECK(report.skipped == 0);
    CHECK(report.passed > 0);
  }
}

class RandomGraph : public ToyGraph {
 public:
  RandomGraph(const Rulebook& book, unsigned seed) : ToyGraph(book), random_(seed) {
    values_ = {input("a"), input("b", graph.shapes().symbol("n")), input("c")};
    grow(120, 2);
    std::vector<OperandId> outputs;
    std::ranges::copy_if(values_, std::back_inserter(outputs),
                         [&](OperandId value) { return graph[value].use_count == 0 && random_() % 8 != 0; });
    finish(outputs);
  }

 private:
  OperandId any() { return values_[values_.size() - 1 - (random_() % std::min<std::size_t>(values_.size(), 6))]; }

  void grow(int count, int nesting) {
    for (int at = 0; at < count; ++at) values_.push_back(next(nesting));
  }

  OperandId next(int nesting) {
    constexpr auto kUnary =
        std::to_array<std::string_view>({"Neg", "Abs", "Exp", "Neg", "Abs", "Exp", "Noise", "Print"});
    const unsigned choice = random_() % 32;
    if (choice < 12) return add(kUnary[random_() % kUnary.size()], {any()});
    if (choice < 22) return add(choice < 18 ? "Add" : "Sub", {any(), any()});
    if (choice < 27) return add("Scale", {any()}, {{"factor", static_cast<float>(1 + (random_() % 3))}});
    if (choice < 29) return add("Join", {any(), any(), any()});
    if (choice < 31 || nesting == 0)
      return graph.add_constant(
          graph.tensors().intern(ir::Tensor::from_numbers(DType::f32, {}, std::array{1.0 + (random_() % 2)})));
    return block([&] {
      const std::size_t outside = values_.size();
      grow(6, nesting - 1);
      const OperandId result = values_.back();
      values_.resize(outside);
      return result;
    });
  }

  std::mt19937 random_;
  std::vector<OperandId> values_;
};

void require_in_scope(ir::Graph& graph) {
  for (const OperatorId id : graph.sorted()) {
    for (const OperandId input : graph.inputs(id)) {
      if (graph.is_live(graph.producer(input)) && graph.encloses(graph[graph.producer(input)].region, graph[id].region))
        continue;
      FAIL(graph.describe(id) << " reads a value that it cannot see");
    }
  }
}

}  // namespace

TEST_CASE("every construct works compiled and interpreted") {
  Rulebook book;
  book.add(toy_rules());
  Options options;
  options.externals["worth"] = external([](const ir::Graph& /*graph*/, OperatorId /*y*/, List<Int> sizes, String note) {
    return std::vector{static_cast<Float>(sizes[0] + std::ssize(note))};
  });
  require_tests_pass(book, options);
}

TEST_CASE("the guarantees hold compiled and interpreted") {
  Rulebook book = standard_rulebook();
  book.add(guarantees_rules());
  require_tests_pass(book);
}

TEST_CASE("the standard rules pass their tests compiled and interpreted") { require_tests_pass(standard_rulebook()); }

TEST_CASE("random rules rewrite random graphs alike, and to a fixed point") {
  Rulebook book;
  book.add(random_sets_rules());
  const auto compiled = book.shelves().back();
  const auto plan = interpreted(compiled);
  const Options options{.lossy = true};
  std::map<std::string, std::size_t> fired;
  unsigned seed = 0;
  for (const grammar::GroupEntry& set : compiled->library.catalog.groups) {
    for (int trial = 0; trial < 100 && set.name.starts_with("random") && set.form == grammar::GroupEntry::Form::set;
         ++trial) {
      CAPTURE(set.name, ++seed);
      RandomGraph left(book, seed);
      RandomGraph right(book, seed);
      const Outcome outcome = rewrite(left.graph, Pipeline::of(compiled, set.rules), options);
      REQUIRE(rewrite(right.graph, Pipeline::of(plan, set.rules), options).fired == outcome.fired);
      REQUIRE(left.listing() == right.listing());
      require_in_scope(left.graph);
      const std::string before = left.listing();
      const Outcome again = rewrite(left.graph, Pipeline::of(compiled, set.rules), options);
      CAPTURE(before, left.listing(), again.fired.empty() ? "" : again.fired.begin()->first);
      REQUIRE(again.fired.empty());
      // This asks each rule at each operator, with no index in between.
      const Pipeline each = Pipeline::of(plan, set.rules);
      for (const Rule& rule : each.phases[0]) {
        CAPTURE(rule.entry().name);
        REQUIRE(explain(left.graph, rule, options).matches.empty());
      }
      fired.insert(outcome.fired.begin(), outcome.fired.end());
    }
  }
  // Most rules must fire somewhere, or the comparison shows little.
  CHECK(fired.size() > compiled->library.catalog.rules.size() / 2);
}
