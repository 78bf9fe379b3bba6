#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "ir/editor.hpp"
#include "tests/dialects/onnx/file/models.hpp"
#include "tests/scratch_folder.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::onnx {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace ir;

Model written_and_read(Model& model) { return parse_model(serialize_model(model), small_dialects()); }

std::string listing_as_written(Model& model) {
  Model again = written_and_read(model);
  return listing(again.graph);
}

/// Gives the readers of a value another one, as a rule would.
void replace(Graph& graph, std::string_view name, OperandId by) {
  const OperandId value = value_named(graph, name);
  ir::Editor(graph).replace_uses(value, by);
  ir::Editor(graph).erase(graph.producer(value));
}

OperandId add_named(Graph& graph, KindId kind, OperandId input, std::string_view name) {
  const OperatorId id = graph.add({.kind = kind, .inputs = std::array{input}});
  graph.set_name(id, graph.add_name(name));
  graph.set_name(graph.output(id), graph.add_name(name));
  return graph.output(id);
}

TEST_CASE("outputs keep their names whatever becomes of their values") {
  Model model = model_of(R"(g (float x) => (float a, float b, float c, float x, float a) {
    t = Neg(x) a = Neg(t) b = Neg(t) c = Neg(t) })");
  replace(model.graph, "a", value_named(model.graph, "t"));
  replace(model.graph, "b", value_named(model.graph, "t"));
  replace(model.graph, "c", value_named(model.graph, "x"));
  Model again = written_and_read(model);
  CHECK(listing(again.graph) == "a=Neg(x) b=Identity(a) c=Identity(x)");
  CHECK(again.graph[RegionId::root].output_names == std::vector<std::string>{"a", "b", "c", "x", "a"});
}

TEST_CASE("a branch that returns an outer value gets an Identity") {
  Model model = model_of(R"(g (float x, bool c) => (float y) {
    y = If(c) <then_branch = a () => (float p) { p = Neg(x) }> })");
  replace(model.graph, "p", value_named(model.graph, "x"));
  CHECK(listing_as_written(model) == "p=Identity(x) y=If(c)");
}

TEST_CASE("new names give way to those that were read") {
  Model model = model_of(R"(g (float x, bool c) => (float y) {
    old = Neg(x)
    [kept] kept = Neg(old)
    y = If(c) <then_branch = a () => (float p) { inner = Neg(kept) p = Neg(inner) },
               else_branch = b () => (float p) { inner = Neg(x) p = Neg(inner) }> })");
  Graph& graph = model.graph;
  OperandId value = value_named(graph, "x");
  for (const char* name : {"kept", "inner", "", "y", "fresh"})
    value = add_named(graph, graph.kind("", "Neg"), value, name);
  replace(graph, "old", value);
  Model again = written_and_read(model);
  CHECK(listing(again.graph) ==
        "kept_1=Neg(x) inner_2=Neg(kept_1) value_3=Neg(inner_2) y_4=Neg(value_3) fresh=Neg(y_4) kept=Neg(fresh) "
        "inner=Neg(x) p=Neg(inner) inner=Neg(kept) p=Neg(inner) y=If(c)");
  CHECK(again.graph.name(again.graph.producer(value_named(again.graph, "kept"))) == "kept");
  CHECK(again.graph.name(again.graph.producer(value_named(again.graph, "kept_1"))) == "kept_1");
}

TEST_CASE("of an outer and an inner value with one name, the outer keeps it") {
  Model model = model_of(R"(g (float x) => (float y) {
    r = my.Op() <b = b (float x) => (float r) { r = Neg(x) }>
    y = Add(r, x) })");
  CHECK(listing_as_written(model) == "r_2=Neg(x_1) r=Op() y=Add(r,x)");
}

TEST_CASE("writing twice, and writing what was written, give the same bytes") {
  Model model = model_of("g (float x) => (float y, float z) <float w = {1.0}> { y = Add(x, w) z = Neg(y) }");
  replace(model.graph, "z", add_named(model.graph, model.graph.kind("", "Neg"), value_named(model.graph, "y"), ""));
  const std::string first = serialize_model(model);
  Model again = written_and_read(model);
  CHECK(serialize_model(model) == first);
  CHECK(serialize_model(again) == first);
}

TEST_CASE("a new dialect is imported, and an internal one refused") {
  Model model = model_of("g (float x) => (float y) { y = Neg(x) }");
  Graph& graph = model.graph;
  replace(graph, "y", add_named(graph, graph.kind("org.extra", "Op"), value_named(graph, "x"), "e"));
  CHECK(written_and_read(model).graph.versions().at("org.extra") == 3);
  replace(graph, "e", add_named(graph, graph.kind("device", "Fused"), value_named(graph, "x"), "f"));
  CHECK_THROWS_WITH(serialize_model(model), ContainsSubstring("device.Fused, which only regraft understands"));
}

TEST_CASE("the IR version rises only for a new constant that needs it") {
  Model model = model_of("g (float x) => (float y) { t = Neg(x) y = my.Op(t) }", {}, 3);
  Graph& graph = model.graph;
  const auto constant = [&](ElementType type) {
    const OperandId value = graph.add_constant(graph.tensors().intern(Tensor::from_numbers(type, {}, std::array{1.0})));
    graph.set_name(value, graph.add_name("t"));
    return value;
  };
  replace(graph, "t", constant(ElementType::f32));
  CHECK(written_and_read(model).envelope.ir_version == 3);
  replace(graph, "t", constant(ElementType::f8e5m2));
  CHECK(written_and_read(model).envelope.ir_version == 9);
}

TEST_CASE("an input that was given a size is written with it") {
  Model model = model_of("g (float[N,2] x) => (float[N,2] y) { t = Neg(x) y = my.Op(t) }");
  const ShapeId fixed = model.graph.shapes().intern(Extents{8, 2});
  model.graph.set_type(value_named(model.graph, "x"), {.element = ElementType::f32, .shape = fixed});
  infer_types(model.graph);
  CHECK(type_named(written_and_read(model), "x") == "f32[8, 2]");
}

TEST_CASE("a graph from elsewhere becomes a model") {
  Model model{Graph(small_dialects())};
  Graph& graph = model.graph;
  const std::array dims{graph.shapes().symbol("n"), Dim(3)};
  const OperandId x = graph.add_input("x", {.element = ElementType::f16, .shape = graph.shapes().intern(dims)});
  graph.set_outputs({"y"}, std::array{add_named(graph, graph.kind("", "Neg"), x, "")});
  infer_types(graph);
  const Model again = written_and_read(model);
  CHECK(again.envelope.ir_version == 9);
  CHECK(again.graph.versions().at("") == 20);
  CHECK(type_named(again, "y") == "f16[n, 3]");
}

TEST_CASE("tensors of every type survive a file") {
  const ScratchFolder folder;
  std::vector<Tensor> tensors{Tensor({2}, std::vector<std::string>{"", "text"})};
  for (int number = 1; number < kElementTypeCount; ++number) {
    const ElementType type = element_type_numbered(number);
    if (type == ElementType::string) continue;
    for (const std::int64_t count : {0, 3, 9000}) {
      tensors.emplace_back(type, Extents{1, count}, std::vector(byte_count(type, count), std::byte{1}));
    }
  }
  for (const Tensor& tensor : tensors) {
    write_tensor({"name", tensor}, folder / "t.pb");
    const NamedTensor read = read_tensor(folder / "t.pb");
    CHECK(read.name == "name");
    CHECK(read.tensor == tensor);
  }
}

}  // namespace
}  // namespace regraft::onnx
