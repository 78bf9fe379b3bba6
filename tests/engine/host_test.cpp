// What a host relies on: its handles, and a listener that misses nothing.
#include <catch2/catch_test_macros.hpp>

#include "random_sets.rules.hpp"
#include "tests/engine/random_graph.hpp"
#include "toy.rules.hpp"

using namespace regraft;
using namespace regraft::engine;

namespace {

/// A host's copy of a graph, which it updates from what the listener says.
struct Mirror {
  struct Node {
    ir::RegionId region;
    std::vector<OperandId> inputs;
    std::vector<ir::Type> types;

    friend bool operator==(const Node&, const Node&) = default;
  };

  explicit Mirror(ir::Graph& graph) {
    for (const OperatorId id : graph.sorted()) nodes[id] = copy(graph, id);
  }

  static Node copy(const ir::Graph& graph, OperatorId id) {
    Node node{graph[id].region, {graph.inputs(id).begin(), graph.inputs(id).end()}};
    for (const OperandId output : graph.outputs(id)) node.types.push_back(graph.type(output));
    return node;
  }

  void operator()(const ir::Graph& graph, const Change& change) {
    for (const OperatorId id : change.moved) nodes.at(id).region = graph[id].region;
    for (const OperatorId id : change.added) nodes[id] = copy(graph, id);
    for (const auto& [from, to] : change.replacements) {
      for (auto& [id, node] : nodes) std::ranges::replace(node.inputs, from, to);
    }
    for (const OperatorId id : change.erased) REQUIRE(nodes.erase(id) == 1);
    for (const OperatorId id : change.retyped) nodes.at(id).types = copy(graph, id).types;
  }

  std::map<OperatorId, Node> nodes;
};

void require_mirrored(ir::Graph& graph, const Pipeline& pipeline) {
  Mirror mirror(graph);
  rewrite(graph, pipeline, {.lossy = true, .listener = std::ref(mirror)});
  REQUIRE(mirror.nodes == Mirror(graph).nodes);
}

struct Fixture {
  Rulebook book = [] {
    Rulebook toy;
    toy.add(toy_rules());
    return toy;
  }();
  tests::ToyGraph g{book};
  OperandId x = g.input("x");
};

}  // namespace

TEST_CASE("a listener can keep a copy of a random graph up to date") {
  Rulebook book;
  book.add(random_sets_rules());
  const auto unit = book.libraries().back();
  unsigned seed = 0;
  for (const grammar::GroupEntry& set : unit->library.catalog.groups) {
    for (int trial = 0; trial < 10 && set.name.starts_with("random") && set.form == grammar::GroupEntry::Form::set;
         ++trial) {
      CAPTURE(set.name, ++seed);
      tests::RandomGraph random(book, seed);
      require_mirrored(random.graph, Pipeline::of(unit, set.rules));
    }
  }
  CHECK(seed > 0);
}

TEST_CASE_METHOD(Fixture, "a listener hears of operators that leave a subgraph, and of the types that follow") {
  const OperandId result = g.add("Abs", {g.block([&] { return g.add("Exp", {x}); })});
  g.finish({result});
  require_mirrored(g.graph, book.load_text(R"(use toy; exact rule r { y @ Block(..) => branch(y, "body"); })"));
  CHECK(g.graph.operator_count() == 2);
  CHECK(g.graph.type(result) == g.graph.type(x));
}

TEST_CASE_METHOD(Fixture, "an operator that rules made has no handle, and leads to the one that it stems from") {
  std::string source = "line 1";
  const OperatorId neg = g.graph.add({.kind = g.graph.kind("toy", "Neg"), .inputs = std::array{x}, .handle = &source});
  g.finish({g.graph.output(neg)});
  rewrite(g.graph, book.load_text("use toy; exact rule a { Neg(v) => Exp(v); } exact rule b { Exp(v) => Abs(v); }"));

  const OperatorId made = g.graph.producer(g.graph.outputs(ir::RegionId::root)[0]);
  CHECK(g.graph.kind_of(made).name() == "Abs");
  CHECK(g.graph.handle(made) == nullptr);
  CHECK(g.graph.handle(g.graph.origin(made)) == &source);
  CHECK(g.graph.origin(neg) == neg);
}
