// What the `test` lines of queries.rules cannot say.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "queries.rules.hpp"
#include "tests/engine/toy_graph.hpp"
#include <regraft/engine/explain.hpp>

using namespace regraft::engine;
using Catch::Matchers::ContainsSubstring;

namespace {

struct Fixture {
  Rulebook book = regraft::tests::book_of(queries_rules());
  regraft::tests::ToyGraph g{book, "small"};
  OperandId x = g.input("x");

  Outcome run(const std::string& rules) {
    return rewrite(g.graph, book.load_text("use queries;\n" + rules), {.lossy = true});
  }

  OperandId chain(std::string_view kind, OperandId value, int length) {
    for (int at = 0; at < length; ++at) value = g.add(kind, {value});
    return value;
  }
};

}  // namespace

TEST_CASE_METHOD(Fixture, "a fact is forgotten when a producer changes") {
  // The Abs asks, and fails, before the Floor's rule replaces what lies above it.
  const OperandId negated = g.add("Neg", {x});
  g.finish({g.add("Abs", {chain("Copy", negated, 3)}), g.add("Floor", {negated})});
  const Outcome outcome =
      run("lossy rule late { Floor(y), y @ Neg(x) => let e = Exp(x), (e, e); }\nset default { needless_abs; late; }");
  CHECK(outcome.fired.contains("late"));
  CHECK(outcome.fired.contains("needless_abs"));
}

TEST_CASE_METHOD(Fixture, "a fact is forgotten when a reader goes") {
  const OperandId copied = chain("Copy", g.add("Neg", {x}), 3);
  g.finish({g.add("Abs", {copied}), g.add("Floor", {copied})});
  const Outcome outcome = run("lossy rule late { Floor(y) => Abs(y); }\nset default { unseen_negation; late; }");
  CHECK(outcome.fired.contains("unseen_negation"));
}

TEST_CASE_METHOD(Fixture, "a fact is forgotten when a reader comes") {
  const OperandId copied = g.add("Copy", {g.add("Neg", {x})});
  g.finish({g.add("Log", {g.add("Abs", {copied})})});
  // The first asks about the Copy, and the second then gives it a reader that sees its sign.
  const Outcome outcome = run(R"(
    lossy rule asks { y @ Copy(x) where !loses_sign(y) => Twice(x); }
    lossy rule late { Log(a @ Abs(y)) => Add(a, y); })");
  CHECK(outcome.fired.contains("asks"));
}

TEST_CASE_METHOD(Fixture, "facts follow a long chain without the stack, and once") {
  constexpr int kLength = 100'000;
  OperandId value = g.add("Exp", {x});
  for (int at = 0; at < kLength; ++at) value = g.add("Abs", {g.add("Copy", {value})});
  g.finish({value, g.add("Abs", {chain("Neg", x, kLength)})});
  CHECK(rewrite(g.graph, book.pipeline("needless_abs")).fired.at("needless_abs") == kLength);
  CHECK(rewrite(g.graph, book.pipeline("unseen_negation")).fired.at("unseen_negation") == kLength);
}

TEST_CASE_METHOD(Fixture, "what a target holds back is counted and explained") {
  g.finish({g.add("Log", {g.add("Copy", {g.add("Exp", {x})})})});
  Pipeline pipeline = book.pipeline("drop_copy");
  pipeline.target = book.target("fussy");
  const Outcome outcome = rewrite(g.graph, pipeline);
  CHECK(outcome.fired.empty());
  CHECK(outcome.withheld.at("drop_copy").size() == 1);
  const Explanation why = explain(g.graph, pipeline.phases[0][0], {}, OperatorId::none, pipeline.target.get());
  CHECK_THAT(why.misses.at(0).reason,
             ContainsSubstring("the target `fussy` computes this form differently (queries.rules:"));
  CHECK_THROWS_WITH(book.target("fusy"), ContainsSubstring("did you mean `fussy`"));
}

TEST_CASE_METHOD(Fixture, "a pipeline can require its rules") {
  const OperandId negated = g.add("Neg", {x});
  g.finish({g.add("Floor", {g.add("Add", {negated, negated})})});
  CHECK(rewrite(g.graph, book.pipeline("regroup")).fired.empty());
  CHECK(rewrite(g.graph, book.pipeline("regroup").required()).fired.size() == 1);
}

TEST_CASE_METHOD(Fixture, "the operators that a target lacks are found") {
  const OperandId floor = g.add("Floor", {g.add("Neg", {g.add("Abs", {x})})});
  g.finish({floor});
  CHECK(find_lacking(g.graph, *book.target("basic")).empty());
  const std::vector<Lack> found = find_lacking(g.graph, *book.target("fussy"));
  REQUIRE(found.size() == 1);
  CHECK(found[0].at == g.graph.producer(floor));
}
