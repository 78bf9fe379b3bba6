// Generated matchers and the interpreter must do the very same.
#include <catch2/catch_test_macros.hpp>

#include "grammar/compilation.hpp"
#include "guarantees.rules.hpp"
#include "queries.rules.hpp"
#include "random_sets.rules.hpp"
#include "tests/engine/random_graph.hpp"
#include "toy.rules.hpp"
#include <regraft/engine/explain.hpp>
#include <regraft/engine/external.hpp>
#include <regraft/engine/testing.hpp>
#include <regraft/rules/standard.hpp>

using namespace regraft;
using namespace regraft::engine;
using tests::RandomGraph;

namespace {

void require_tests_pass(const Rulebook& book, const Options& options = {}) {
  const auto compiled = book.libraries().back();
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

TEST_CASE("facts and targets work compiled and interpreted") {
  Rulebook book;
  book.add(queries_rules());
  require_tests_pass(book);
}

TEST_CASE("the standard rules pass their tests compiled and interpreted") { require_tests_pass(standard_rulebook()); }

TEST_CASE("random rules rewrite random graphs alike, and to a fixed point") {
  Rulebook book;
  book.add(random_sets_rules());
  const auto compiled = book.libraries().back();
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
