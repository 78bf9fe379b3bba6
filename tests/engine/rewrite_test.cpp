#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/engine/toy_graph.hpp"
#include "toy.rules.hpp"
#include <regraft/engine/external.hpp>

using namespace regraft::engine;
using Catch::Matchers::ContainsSubstring;
using regraft::tests::ToyGraph;

namespace {

struct Fixture {
  Rulebook book = regraft::tests::book_of(toy_rules());
  ToyGraph g{book};
  OperandId x = g.input("x");

  Outcome run(const std::string& rules, const Options& options = {}) {
    return rewrite(g.graph, book.load_text("use toy;\n" + rules, "my.rules"), options);
  }
  Outcome merge() { return rewrite(g.graph, book.pipeline("merge")); }

  void chain(int length) {
    OperandId value = x;
    for (int at = 0; at < length; ++at) value = g.add("Neg", {value});
    g.finish({value});
  }
};

}  // namespace

TEST_CASE_METHOD(Fixture, "what nothing reads is removed, unless it has effects") {
  g.add("Noise", {g.add("Abs", {x})});
  g.add("Print", {g.add("Neg", {x})});
  g.add("Undeclared", {x});
  g.block([&] { return g.add("Exp", {x}); });
  g.finish({x});
  run("");
  CHECK(g.listing() == "n3:Neg(x) n4:Print(t3) n5:Undeclared(x) :Output(x)");
}

TEST_CASE_METHOD(Fixture, "an operator with effects is never replaced, and keeps its order") {
  const OperandId first = g.add("Print", {g.add("Neg", {g.add("Neg", {x})})});
  g.finish({g.add("Print", {x}), first});
  run("exact rule r { Neg(Neg(v)) | Print(v) => v; }");
  CHECK(g.listing() == "n3:Print(x) n4:Print(x) :Output(t4 t3)");
}

TEST_CASE_METHOD(Fixture, "a subgraph reuses an outer value, but never another subgraph's") {
  const OperandId outer = g.add("Abs", {x});
  const auto body = [&] { return g.add("Sub", {g.add("Abs", {x}), g.add("Exp", {x})}); };
  g.finish({outer, g.block(body), g.block(body)});
  CHECK(merge().fired.at("merge") == 2);
  CHECK(g.graph.operator_count(g.graph.kind("toy", "Abs")) == 1);
  CHECK(g.graph.operator_count(g.graph.kind("toy", "Exp")) == 2);
}

TEST_CASE_METHOD(Fixture, "a capture counts as a reader") {
  const OperandId shared = g.add("Exp", {x});
  g.finish({g.add("Neg", {shared}), g.block([&] { return shared; })});
  CHECK(run("exact rule r { Neg(sole Exp(v)) => v; }").fired.empty());
}

TEST_CASE_METHOD(Fixture, "a default that the caller may override is no constant") {
  const TensorId zero = g.graph.tensors().intern(regraft::ir::Tensor::from_numbers(DType::f32, {}, std::array{0.0}));
  const OperandId bias = g.graph.add_input("bias", type_of(g.graph.shapes(), g.graph.tensors()[zero]), g.region, zero);
  g.finish({g.add("Add", {x, bias}), g.add("Add", {x, g.graph.add_constant(zero)})});
  CHECK(run("exact rule r { Add(v, 0 | const _) => v; }").fired.at("r") == 1);
}

TEST_CASE_METHOD(Fixture, "an attribute at its default does not keep two operators apart") {
  g.finish({g.add("Scale", {x}), g.add("Scale", {x}, {{"factor", 1.0F}}), g.add("Scale", {x}, {{"factor", 2.0F}})});
  CHECK(merge().fired.at("merge") == 1);
}

TEST_CASE_METHOD(Fixture, "new operators are named after what they replace, and traced to their rule") {
  g.finish({g.add("Sub", {x, x})});
  const Outcome outcome = run("exact rule r { Sub(a, b) => Add(a, Neg(b)); }");
  CHECK(g.listing() == "n1_Neg:Neg(x) n1:Add(x t1_Neg) :Output(t1)");
  REQUIRE(outcome.created.size() == 2);
  CHECK(outcome.created[0].second == "r");
}

TEST_CASE_METHOD(Fixture, "rules that loop are stopped and named") {
  g.finish({g.add("Abs", {g.add("Twice", {x})})});
  CHECK_THROWS_WITH(run("exact rule once { Twice(v) => v; }\nexact rule ping { Abs(v) => Exp(v); }\nexact rule pong { "
                        "Exp(v) => Abs(v); }"),
                    "the rules did not stop within their budget of 2000 rewrites; still firing, near Exp `n2`: `ping` "
                    "(my.rules:3), `pong` (my.rules:4)");
  CHECK(g.graph.operator_count() == 1);
}

TEST_CASE_METHOD(Fixture, "a rule that grows the graph is stopped") {
  chain(1000);
  CHECK_THROWS_WITH(run("exact rule grow { Neg(v) => Neg(Abs(Neg(v))); }", {.budget = 3}),
                    ContainsSubstring("budget of 3000 rewrites") && ContainsSubstring("`grow`"));
}

TEST_CASE_METHOD(Fixture, "fuel stops after so many rewrites") {
  chain(10);
  const Outcome outcome = run("exact rule r { Neg(Neg(v)) => v; }", {.fuel = 2});
  CHECK(outcome.out_of_fuel);
  CHECK(g.graph.operator_count() == 6);
}

TEST_CASE_METHOD(Fixture, "a graph may be as deep as it is large") {
  chain(500001);
  run("exact rule r { Neg(Neg(v)) => v; }");
  CHECK(g.graph.operator_count() == 1);
}

TEST_CASE_METHOD(Fixture, "a rule runs once a kind that it needs appears") {
  g.finish({g.add("Neg", {g.add("Abs", {x})})});
  run("exact rule late { Neg(Exp(v)) => v; }\nexact rule early { Abs(v) => Exp(v); }");
  CHECK(g.listing() == ":Output(x)");
}

TEST_CASE_METHOD(Fixture, "options that name nothing are refused before anything changes") {
  chain(2);
  const std::string rule =
      "exact rule pair(limit: int, kinds: ops = []) { Neg(Neg(v)) where limit > len(kinds) => v; }";
  CHECK_THROWS_WITH(run(rule), "`pair.limit` has no default, so it must be set");
  CHECK_THROWS_WITH(run(rule, {.settings = {{"pair.limt", std::string("1")}}}),
                    "the rules being run have no parameter `pair.limt`; did you mean `pair.limit`?");
  CHECK_THROWS_WITH(run(rule, {.settings = {{"pair.limit", std::string("1x")}}}), "`pair.limit` takes int, not `1x`");
  CHECK_THROWS_WITH(run(rule, {.settings = {{"pair.limit", std::string("1")}, {"pair.kinds", std::string("Abs,Ngg")}}}),
                    "`pair.kinds`: unknown operator `Ngg`; did you mean `Neg`?");
  CHECK_THROWS_WITH(run(rule, {.disabled = {"piar"}}), "the rules being run have no rule `piar`; did you mean `pair`?");
  CHECK(g.graph.operator_count() == 2);
  CHECK(run(rule, {.settings = {{"pair.limit", std::string("3")}, {"pair.kinds", std::string("[Abs, toy.Neg]")}}})
            .fired.size() == 1);
}

TEST_CASE_METHOD(Fixture, "a host function must be supplied, with the declared types") {
  chain(1);
  Options options{.lossy = true};
  CHECK_THROWS_WITH(rewrite(g.graph, book.pipeline("host_function"), options),
                    "the rules call `extern fn worth`, which this program does not supply");
  options.externals["worth"] = external([](const regraft::ir::Graph& /*graph*/, OperandId /*value*/) { return true; });
  CHECK_THROWS_WITH(
      rewrite(g.graph, book.pipeline("host_function"), options),
      "`extern fn worth` is declared as (operator, [int], string) -> [float], but supplied as (value) -> bool");
}
