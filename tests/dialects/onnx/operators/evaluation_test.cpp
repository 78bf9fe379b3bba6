#include <regraft/ir/evaluation.hpp>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "ir/editor.hpp"
#include <regraft/dialects/onnx/operators.hpp>
#include <regraft/ir/inference.hpp>

using namespace regraft;
using namespace regraft::ir;

namespace {

Schema schema(const std::string& name, std::size_t inputs) {
  Schema made{.name = name, .spelling = name, .since = 13, .type_variables = {{"T"}}};
  made.inputs.assign(inputs, {.type_variable = 0});
  made.outputs.assign(1, {.type_variable = 0});
  made.traits.add(Trait::pure);
  if (name != "Transpose" && name != "Flatten") made.traits.add(Trait::elementwise);
  return made;
}

/// An operator defined as `inner` with its one input on both sides.
Schema defined_by(const std::string& name, const std::string& inner) {
  Schema made = schema(name, 1);
  made.body = [inner](Graph& graph, OperatorId id) {
    const OperatorId staged =
        ir::Editor(graph).stage({graph.kind("", inner), std::array{graph.input(id, 0), graph.input(id, 0)}});
    return std::vector{graph.output(staged)};
  };
  return made;
}

Graph graph_of(std::string_view name, std::vector<Attribute> attributes = {}) {
  Dialect dialect{.name = "onnx", .version = 13};
  for (const Schema& each : {schema("Mul", 2), schema("Neg", 1), schema("Transpose", 1), schema("Flatten", 1),
                             defined_by("Square", "Mul"), defined_by("Endless", "Endless")}) {
    dialect.operators[each.name] = {each};
  }
  eval::attach_evaluation(dialect);
  const auto dialects = std::make_shared<Dialects>();
  dialects->add(std::move(dialect));
  Graph graph(dialects);
  const OperandId x = graph.add_input("x", {});
  const OperatorId only =
      graph.add({graph.kind("", name), std::array{x}, graph.attribute_table().intern(std::move(attributes))});
  graph.set_outputs({"y"}, std::array{graph.output(only)});
  infer_types(graph);
  return graph;
}

Tensor result_of(Graph graph, const Tensor& x) { return eval::run(graph, {{"x", x}}).at(0); }

Tensor numbers(ElementType type, Extents shape, const std::vector<double>& values) {
  return Tensor::from_numbers(type, std::move(shape), values);
}

}  // namespace

TEST_CASE("an operator with only a body runs by it, and leaves the graph as it was") {
  Graph graph = graph_of("Square");
  const std::uint32_t limit = graph.operator_limit();
  CHECK(eval::run(graph, {{"x", numbers(ElementType::f32, {2}, {3, -4})}}).at(0) ==
        numbers(ElementType::f32, {2}, {9, 16}));
  CHECK(graph.operator_limit() == limit);
}

TEST_CASE("a body that needs its own operator, and an unknown operator, are refused") {
  const Tensor x = numbers(ElementType::f32, {}, {1});
  CHECK_THROWS_WITH(result_of(graph_of("Endless"), x), "cannot evaluate Endless: it is nested too deeply");
  CHECK_THROWS_WITH(result_of(graph_of("Custom"), x), "cannot evaluate Custom: the operator is unknown");
}

TEST_CASE("narrow results are rounded, and integers wrap") {
  CHECK(result_of(graph_of("Square"), numbers(ElementType::f8e4m3fn, {2}, {5, 32})) ==
        numbers(ElementType::f8e4m3fn, {2}, {24, 448}));
  CHECK(result_of(graph_of("Square"), numbers(ElementType::i8, {}, {12})) == numbers(ElementType::i8, {}, {-112}));
}

TEST_CASE("elements of every size are transposed, across strips too") {
  constexpr int kRows = 71;
  constexpr int kColumns = 3;
  std::vector<double> before;
  std::vector<double> after;
  for (int at = 0; at < kRows * kColumns; ++at) {
    before.push_back(at % 5);
    after.push_back(((at % kRows * kColumns) + (at / kRows)) % 5);
  }
  for (const ElementType type : {ElementType::u2, ElementType::i4, ElementType::f4e2m1, ElementType::f6e2m3,
                                 ElementType::u8, ElementType::bf16, ElementType::f32, ElementType::i64}) {
    CHECK(result_of(graph_of("Transpose"), numbers(type, {kRows, kColumns}, before)) ==
          numbers(type, {kColumns, kRows}, after));
  }
}

TEST_CASE("unaligned bytes are read, and a view shares them") {
  const Tensor source = numbers(ElementType::f64, {2}, {1, -2});
  std::vector<std::byte> bytes(1 + source.bytes().size());
  std::ranges::copy(source.bytes(), bytes.begin() + 1);
  const Tensor unaligned(ElementType::f64, {2}, std::span(bytes).subspan(1), nullptr);
  CHECK(result_of(graph_of("Neg"), unaligned) == numbers(ElementType::f64, {2}, {-1, 2}));
  CHECK(result_of(graph_of("Flatten", {{"axis", std::int64_t{0}}}), unaligned).bytes().data() == &bytes[1]);
}
