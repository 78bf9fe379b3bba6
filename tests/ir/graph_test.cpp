#include <regraft/ir/graph.hpp>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "ir/editor.hpp"

using namespace regraft::ir;

namespace {

struct Builder {
  Graph graph{std::make_shared<Dialects>()};
  OperandId x = graph.add_input("x", {});

  OperatorId add(OperandId input, RegionId region = RegionId::root) {
    return graph.add({.kind = graph.kind("test", "Op"), .inputs = std::array{input}, .region = region});
  }

  std::vector<OperatorId> sorted() { return {graph.sorted().begin() + 1, graph.sorted().end()}; }
};

}  // namespace

TEST_CASE("replacing a value moves all its uses") {
  Builder b;
  const OperatorId first = b.add(b.x);
  const OperatorId left = b.add(b.graph.output(first));
  const OperatorId right = b.add(b.graph.output(first));
  Editor(b.graph).replace_uses(b.graph.output(first), b.x);
  Editor(b.graph).erase(first);
  CHECK(b.graph.input(left, 0) == b.x);
  CHECK(b.graph[b.x].use_count == 2);
  CHECK(b.sorted() == std::vector{left, right});
}

TEST_CASE("sorting puts a captured value before the subgraph's owner") {
  Builder b;
  const RegionId body = b.graph.add_region(RegionId::root);
  const OperatorId inner = b.add(OperandId::none, body);
  const AttributesId attributes = b.graph.attribute_table().intern({{"body", body}});
  const OperatorId owner = b.graph.add({.kind = b.graph.kind("test", "Owner"), .attributes = attributes});
  const OperatorId late = b.add(b.x);
  b.graph.set_input(inner, 0, b.graph.output(late));
  CHECK(b.sorted() == std::vector{late, inner, owner});
}

TEST_CASE("sorting refuses a cycle") {
  Builder b;
  const OperatorId first = b.add(OperandId::none);
  b.graph.set_input(first, 0, b.graph.output(b.add(b.graph.output(first))));
  CHECK_THROWS_WITH(b.graph.sorted(), "the graph has a cycle through Op");
}

TEST_CASE("tensors that begin alike are told apart, and equal ones are found") {
  TensorTable table;
  const auto ending_in = [&](double last) {
    std::vector<double> values(1000);
    values.back() = last;
    return table.intern(Tensor::from_numbers(ElementType::f32, {1000}, values));
  };
  const std::array ids{ending_in(0.0), ending_in(-0.0), ending_in(1)};
  CHECK(ids[0] != ids[1]);
  CHECK(ids[1] != ids[2]);
  CHECK(ids == std::array{ending_in(0.0), ending_in(-0.0), ending_in(1)});
}
