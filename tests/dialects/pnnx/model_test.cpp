#include <regraft/dialects/pnnx/model.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <regraft/engine/rewrite.hpp>
#include <regraft/ir/inference.hpp>
#include <regraft/rules/standard.hpp>

namespace regraft::pnnx {
namespace {

using Catch::Matchers::ContainsSubstring;
using ir::ElementType;

Model linear_model(const engine::Rulebook& book, ElementType type) {
  Model model{ir::Graph(book.dialects())};
  ir::Graph& graph = model.graph;
  const ir::OperandId x = graph.add_input("x", {.element = type, .shape = graph.shapes().intern(ir::Extents{1, 2})});
  const ir::OperandId w = graph.add_constant(graph.tensors().intern(ir::Tensor::from_numbers(type, {1, 2}, {{1, 2}})));
  const ir::OperatorId linear = graph.add({graph.kind("nn", "Linear"), std::array{x, w}});
  const ir::OperatorId same = graph.add({graph.kind("nn", "Identity"), std::array{graph.output(linear)}});
  graph.set_name(linear, graph.add_name("linear"));
  graph.set_outputs({"y"}, std::array{graph.output(same)});
  infer_types(graph);
  return model;
}

TEST_CASE("a graph that a host built is written, and read back from memory") {
  const engine::Rulebook book = standard_rulebook(Format::pnnx);
  Model built = linear_model(book, ElementType::f16);
  rewrite(built.graph, book.pipeline("default"));
  const Files files = serialize_model(built);
  CHECK(files.param ==
        "7767517\n3 2\n"
        "pnnx.Input               x                        0 1 x #x=(1,2)f16\n"
        "nn.Linear                linear                   1 1 x value_1 bias=False in_features=2 out_features=1 "
        "@weight=(1,2)f16 #x=(1,2)f16 #value_1=(1,1)f16\n"
        "pnnx.Output              y                        1 0 value_1 #value_1=(1,1)f16\n");

  Model read = parse_model(files, book.dialects());
  const ir::OperatorId linear = read.graph.producer(read.graph.outputs(ir::RegionId::root)[0]);
  CHECK(read.graph.constant(read.graph.input(linear, 1))->number(1) == 2);
  const Files again = serialize_model(read);
  CHECK(again.param == files.param);
  CHECK(again.weights == files.weights);
}

TEST_CASE("a type that pnnx lacks is refused") {
  const engine::Rulebook book = standard_rulebook(Format::pnnx);
  Model model = linear_model(book, ElementType::f8e4m3fn);
  CHECK_THROWS_WITH(serialize_model(model), ContainsSubstring("pnnx has no type f8e4m3fn"));
}

TEST_CASE("reading needs the dialects") {
  CHECK_THROWS_WITH(parse_model({"7767517\n"}, standard_rulebook().dialects()), ContainsSubstring("not loaded"));
}

}  // namespace
}  // namespace regraft::pnnx
