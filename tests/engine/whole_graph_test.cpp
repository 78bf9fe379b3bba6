// What the `test` lines of whole_graph.rules cannot say.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "tests/engine/toy_graph.hpp"
#include "whole_graph.rules.hpp"
#include <regraft/engine/explain.hpp>
#include <regraft/engine/testing.hpp>

using namespace regraft::engine;
using Catch::Matchers::ContainsSubstring;
using regraft::tests::ToyGraph;

namespace {

const Rulebook& book() {
  static const Rulebook kBook = regraft::tests::book_of(whole_graph_rules());
  return kBook;
}

Pipeline pipeline(std::string_view name, bool is_interpreted) {
  static const auto kInterpreted = interpreted(book().libraries().front());
  Pipeline found = book().pipeline(name);
  if (is_interpreted) found.phases[0][0].unit = kInterpreted;
  return found;
}

std::size_t count(ToyGraph& g, std::string_view kind) { return g.graph.operator_count(g.graph.kind("grid", kind)); }

/// Values are numbered, the inputs first. Some of those come in the second form, and some results are wanted in it.
struct Problem {
  static constexpr std::size_t kInputs = 3;
  static constexpr std::size_t kOperators = 9;

  Problem(unsigned seed, bool has_biases) {
    std::mt19937 random(seed);
    for (std::size_t at = 0; at < kInputs; ++at) given.push_back(random() % 2 == 0);
    std::vector<bool> is_read(kInputs + kOperators);
    for (std::size_t at = kInputs; at < kInputs + kOperators; ++at) {
      std::vector<std::size_t>& sources = reads.emplace_back(1 + (random() % 3));
      for (std::size_t& source : sources) is_read[source = random() % at] = true;
      biases.push_back(has_biases ? static_cast<Int>(random() % 9) - 4 : 0);
    }
    for (std::size_t at = kInputs; at < kInputs + kOperators; ++at) {
      if (!is_read[at] || random() % 4 == 0) wanted.emplace(at, random() % 2 == 0);
    }
  }

  void build(ToyGraph& g, std::string_view into, std::string_view back) const {
    std::vector<OperandId> values;
    for (const bool is_second : given) values.push_back(is_second ? g.add(back, {g.input("x")}) : g.input("x"));
    for (std::size_t at = 0; at < kOperators; ++at) {
      std::vector<OperandId> inputs;
      for (const std::size_t source : reads[at]) inputs.push_back(values[source]);
      values.push_back(g.add("Work", inputs, {{"bias", biases[at]}}));
    }
    std::vector<OperandId> outputs;
    for (const auto& [value, is_second] : wanted)
      outputs.push_back(is_second ? g.add(into, {values[value]}) : values[value]);
    g.finish(outputs);
  }

  [[nodiscard]] Int least_cost(Int of_a_conversion) const {
    Int least = INT64_MAX;
    for (unsigned chosen = 0; chosen < 1U << kOperators; ++chosen) {
      std::vector<bool> forms = given;
      std::set<std::size_t> converted;
      Int cost = 0;
      for (std::size_t at = 0; at < kOperators; ++at) {
        forms.push_back(((chosen >> at) & 1U) != 0);
        cost += forms.back() ? biases[at] : 0;
        for (const std::size_t source : reads[at]) {
          if (forms[source] != forms.back()) converted.insert(source);
        }
      }
      for (const auto& [value, is_second] : wanted) {
        if (forms[value] != is_second) converted.insert(value);
      }
      least = std::min(least, cost + (of_a_conversion * std::ssize(converted)));
    }
    return least;
  }

  std::vector<bool> given;
  std::vector<std::vector<std::size_t>> reads;
  std::vector<Int> biases;
  std::map<std::size_t, bool> wanted;
};

/// The operators of the main graph that depend on `from` through at least one other.
std::set<OperatorId> indirect_readers(const regraft::ir::Graph& graph, OperatorId from) {
  std::set<OperatorId> found;
  std::vector<OperatorId> pending;
  for (const OperandId value : graph.outputs(from))
    graph.for_each_reader(value, [&](OperatorId id) { pending.push_back(id); });
  while (!pending.empty()) {
    const OperatorId next = pending.back();
    pending.pop_back();
    for (const OperandId value : graph.outputs(next)) {
      graph.for_each_reader(value, [&](OperatorId id) {
        if (found.insert(id).second) pending.push_back(id);
      });
    }
  }
  return found;
}

}  // namespace

TEST_CASE("the whole-graph constructs work compiled and interpreted") {
  const auto compiled = book().libraries().front();
  const auto plan = interpreted(compiled);
  const TestReport report = run_tests(book(), plan, GENERATE(false, true) ? compiled : plan);
  INFO(render(report, *plan, false));
  CHECK(report.failures.empty());
  CHECK(report.passed > 0);
}

TEST_CASE("a placement finds the cheapest mix, and then leaves it") {
  const Pipeline placement = pipeline("two_ways", GENERATE(false, true));
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    const Problem problem(seed, true);
    ToyGraph g(book(), "grid");
    problem.build(g, "Into", "Back");
    rewrite(g.graph, placement);
    auto cost = static_cast<Int>(3 * (count(g, "Into") + count(g, "Back")));
    for (const OperatorId id : g.graph.sorted()) {
      if (g.graph.kind_of(id).name() == "Work")
        cost += std::get<Int>(g.graph.attribute(id, "side").value_or(0)) *
                std::get<Int>(g.graph.attribute(id, "bias").value_or(0));
    }
    REQUIRE(cost == problem.least_cost(3));
    REQUIRE(rewrite(g.graph, placement).fired.empty());
  }
}

TEST_CASE("a conversion that is its own inverse reaches the optimum from any start") {
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    const Problem problem(seed, false);
    ToyGraph g(book(), "grid");
    problem.build(g, "Flip", "Flip");
    // Taking some offers blindly leaves conversions in the middle of the graph.
    rewrite(g.graph, pipeline("flips", false), {.fuel = seed % Problem::kOperators, .takes_every_offer = true});
    rewrite(g.graph, pipeline("flips", false));
    REQUIRE(std::cmp_equal(count(g, "Flip"), problem.least_cost(1)));
  }
}

TEST_CASE("explain says why an operator stayed") {
  ToyGraph g(book(), "grid");
  const OperandId work = g.add("Work", {g.add("Back", {g.input("x")})}, {{"bias", Int{8}}});
  g.finish({g.add("Into", {work})});
  const Explanation why = explain(g.graph, book().pipeline("two_ways").phases[0][0], {}, g.graph.producer(work));
  REQUIRE(why.misses.size() == 1);
  CHECK_THAT(why.misses[0].reason, ContainsSubstring("would add 2 to the cost"));
}

TEST_CASE("a partition leaves no cycle, and no two neighbours that could be one") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    ToyGraph g(book(), "grid");
    std::vector values{g.input("x"), g.input("z")};
    for (int at = 0; at < 24; ++at)
      values.push_back(g.add(random() % 3 == 0 ? "Work" : "Add",
                             {values[random() % values.size()], values[random() % values.size()]}));
    g.finish(values);
    rewrite(g.graph, pipeline("calls", seed % 2 == 0));
    const auto is_call = [&](OperatorId id) { return g.graph.kind_of(id).name() == "Call"; };
    for (const OperatorId id : g.graph.sorted()) {
      REQUIRE((g.graph.kind_of(id).name() != "Add" || g.graph[id].region != regraft::ir::RegionId::root));
      if (!is_call(id)) continue;
      const std::set<OperatorId> apart = indirect_readers(g.graph, id);
      for (const OperandId value : g.graph.outputs(id))
        REQUIRE(
            g.graph.all_readers(value, [&](OperatorId reader) { return !is_call(reader) || apart.contains(reader); }));
    }
  }
}

TEST_CASE("a group does not reach across an operator with effects") {
  ToyGraph g(book(), "grid");
  const OperandId x = g.input("x");
  const OperandId early = g.add("Neg", {x});
  const OperandId printed = g.add("Print", {x});
  g.finish({g.add("Neg", {early}), printed});
  rewrite(g.graph, pipeline("calls", false));
  CHECK(count(g, "Call") == 2);
}

TEST_CASE("a recursive pattern walks a long chain once, and not on the stack") {
  // Every link asks about all the chain above it.
  constexpr std::size_t kLength = 50'000;
  ToyGraph g(book(), "grid");
  OperandId link = g.add("Neg", {g.input("x")});
  std::vector<OperandId> outputs;
  for (std::size_t at = 0; at < kLength; ++at) link = g.add("Copy", {link});
  for (; outputs.size() < kLength; link = g.graph.input(g.graph.producer(link), 0))
    outputs.push_back(g.add("Neg", {link}));
  g.finish(outputs);
  rewrite(g.graph, pipeline("down_a_chain", GENERATE(false, true)));
  CHECK(g.graph.operator_count() == 0);
}
