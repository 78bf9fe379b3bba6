#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "dialects/onnx/file/text.hpp"
#include "support/output_file.hpp"
#include "tests/dialects/onnx/file/models.hpp"
#include "tests/scratch_folder.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using Catch::Matchers::ContainsSubstring;
using Integers = std::vector<std::int64_t>;
using Fault = std::pair<std::string, std::string>;

constexpr ReadOptions kInlined{.inline_functions = true};

std::string function(const std::string& text, int opset = 18) {
  return R"(<domain: "my", opset_import: ["" : )" + std::to_string(opset) + R"(, "my" : 1]>)" + text;
}

TEST_CASE("nodes may come in any order, inside subgraphs too") {
  Model model = model_of(R"(g (float[2] x, bool c) => (float[2] y) {
    y = If(c) <then_branch = a () => (float[2] p) { p = Add(q, late) q = Neg(x) },
               else_branch = b () => (float[2] p) { p = Neg(late) }>
    late = Neg(x) })");
  CHECK(listing(model.graph) == "q=Neg(x) late=Neg(x) p=Add(q,late) p=Neg(late) y=If(c)");
}

TEST_CASE("every form of Constant is a constant") {
  const Model model = model_of(R"(g () => (float a) {
    a = Constant<value_float = 1.5>()
    b = Constant<value_ints = [3, -4]>()
    c = Constant<value_strings = ["p", "q"]>()
    d = Constant<value = int8[2] {-128, 5}>()
    e = Constant<value_floats: floats = []>() })");
  const auto tensor = [&](const char* name) { return *model.graph.constant(value_named(model.graph, name)); };
  CHECK(model.graph.operator_count() == 0);
  CHECK(tensor("a").number(0) == 1.5);
  CHECK(type_named(model, "a") == "f32[]");
  CHECK(tensor("b").integers() == Integers{3, -4});
  CHECK(tensor("c").strings()[1] == "q");
  CHECK(tensor("d").integers() == Integers{-128, 5});
  CHECK(type_named(model, "e") == "f32[0]");
}

TEST_CASE("a listed initializer is a default, but a constant before IR version 4") {
  const int version = GENERATE(3, 4);
  const Model model = model_of("g (float w) => (float y) <float w = {2.0}> { y = Neg(w) }", {}, version);
  const ir::OperandId weight = value_named(model.graph, "w");
  CHECK((model.graph.constant(weight) != nullptr) == (version == 3));
  CHECK((model.graph.default_of(weight) != nullptr) == (version == 4));
}

TEST_CASE("only known operators lose their trailing omitted inputs") {
  Model model = model_of(R"(g (float x) => (float c) { a = Clip(x, "", x) b = Clip(a, "", "") c = my.Op(b, "") })");
  CHECK(listing(model.graph) == "a=Clip(x,,x) b=Clip(a) c=Op(b,)");
}

TEST_CASE("annotations give types only to the results of unknown operators") {
  const bool trusts = GENERATE(false, true);
  const Model model = model_of(R"(g (float[N,4] x) => (float[N,4] y) <float[7,4] known, int32[N,9] unknown> {
    known = Neg(x)
    unknown = my.Op(known) <body = b (double[3] carried) => (double[3] out) { out = Neg(carried) }>
    y = Neg(known) })",
                               {.trust_shapes = trusts});
  CHECK(type_named(model, "known") == "f32[N, 4]");
  CHECK(type_named(model, "unknown") == (trusts ? "i32[N, 9]" : "i32[_, _]"));
  CHECK(type_named(model, "carried") == "f64");
}

TEST_CASE("only a real name makes two dimensions equal") {
  const std::string dim = GENERATE("N", "?", "-1", "\"?\"", "\"-1\"", "None");
  const Model model =
      model_of("g (float[" + dim + "] a, float[" + dim + "] b) => (float y) { y = Add(a, b) }", {.trust_shapes = true});
  const ir::Graph& graph = model.graph;
  CHECK((graph.type(value_named(graph, "a")) == graph.type(value_named(graph, "b"))) == (dim == "N"));
}

TEST_CASE("a faulty graph gets a message with the cause") {
  const auto [body, message] = GENERATE(values<Fault>({
      {"y = Neg(ghost)", "the value `ghost` is read but never defined"},
      {"z = Neg(x)", "the value `y` is read but never defined"},
      {"y = Neg(x) y = Neg(x)", "the value `y` is defined twice"},
      {"y = Neg(x) x = Neg(y)", "the value `x` is defined twice"},
      {"y = my.Op() <b = b () => (float x) { x = my.Op() }>", "the value `x` is defined twice"},
      {"y = Neg(z) z = Neg(y)", "the graph has a cycle through Neg"},
      {"y = Neg(y)", "the graph has a cycle through Neg `y`"},
      {"y = my.Op() <b = b () => (float z) { z = Neg(y) }>", "the graph has a cycle"},
      {"y = Add(x)", "Add `y` lacks its input `B`"},
      {R"(y = Add("", x))", "Add `y` lacks its input `A`"},
      {"y = Neg(x, x)", "Neg `y` has 2 inputs, but at most 1 are allowed"},
      {"y, z = Neg(x)", "Neg `y` has 2 outputs"},
      {"y = Sum()", "Sum `y` has no inputs"},
      {R"(y = Sum(x, "", x))", "Sum `y` leaves out one of its inputs"},
      {"y = Scale(x)", "Scale `y` lacks its attribute `by`"},
      {"z = Scale<by = 2.0>(x) y = Scale<by = 2>(x)", "the attribute `by` of Scale `y` must be a float"},
      {"y = my.Op<by: int = @outer>(x)", "`@outer` is referred to outside a function"},
      {"y = org.extra.Op(x)", "without importing the domain \"org.extra\""},
      {"y = Constant()", "Constant `y` must have one attribute"},
      {"y = Constant<value = float[3] w {1.0}>()", "the tensor `w`: a tensor of type f32[3] needs 12 bytes, but has 4"},
      {"y = Constant<value_int = 99999999999999999999>()", "a number is malformed or out of range"},
      {"y = Neg(x", "cannot parse the text at (line: 1"},
  }));
  CHECK_THROWS_WITH(model_of("g (float x) => (float y) { " + body + " }"), ContainsSubstring(message));
}

TEST_CASE("nesting has a limit") {
  const auto nest = [](int depth) {
    std::string text;
    for (int level = 0; level < depth; ++level) text += "g () => (float y) { y = my.Op() <b = ";
    text += "g () => (float y) { y = my.Op() }";
    for (int level = 0; level < depth; ++level) text += "> }";
    return text;
  };
  CHECK(model_of(nest(100)).graph.region_limit() == 101);
  CHECK_THROWS_WITH(model_of(nest(101)), ContainsSubstring("nested more than 100 deep"));
  CHECK_THROWS_WITH(model_of(nest(50'000)), ContainsSubstring("nested more than 100 deep"));
}

TEST_CASE("a faulty file gets a message with its name") {
  const auto [contents, message] = GENERATE(values<Fault>({
      {"", "the file is empty"},
      {"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "it is a Git LFS pointer"},
      {"<!DOCTYPE html>", "it is truncated, damaged or not in ONNX's binary format"},
      {"\x08\x09", "it is not an ONNX model"},
  }));
  const ScratchFolder folder;
  write_file(folder / "m.onnx", contents);
  CHECK_THROWS_WITH(read_model(folder / "m.onnx", small_dialects()), ContainsSubstring("m.onnx: " + message));
}

TEST_CASE("text from Windows reads like any other") {
  const std::string text =
      "\xEF\xBB\xBF# note\r\n<ir_version: 9,\r\nopset_import: [\"\" : 18]>\r\ng (float x) => (float y) {\r\ny = "
      "Neg(x)\r\n}\r\n";
  Model model = parse_model_text(text, small_dialects());
  CHECK(listing(model.graph) == "y=Neg(x)");
}

TEST_CASE("cut bytes are refused, and damaged ones are refused or can be written back") {
  const std::string bytes = text_to_binary(R"(<ir_version: 9, opset_import: ["" : 18]>
    g (float[N,2] x, bool c) => (float[N,2] y) <float[2] w = {1.0, 2.0}, int64[1] i = {7}, float[N,2] t> {
      t = Scale<by = 2.0>(x)
      y = If(c) <then_branch = a () => (float[N,2] p) { p = Add(t, w) }, list = [1, 2], words = ["a"]> })");
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(parse_model(bytes.substr(0, size), small_dialects()), Error);
  }
  const auto dialects = small_dialects();
  std::mt19937 random(GENERATE(1, 2));
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string damaged = bytes;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    std::string written;
    try {
      Model model = parse_model(damaged, dialects);
      written = serialize_model(model);
    } catch (const Error&) {
      continue;
    }
    ++accepted;
    CHECK_NOTHROW(parse_model(written, dialects));
  }
  CHECK(accepted > 0);
}

TEST_CASE("calls are inlined with their attributes, defaults and omitted inputs") {
  const std::string text = "g (float x) => (float y, float z) { t = my.Outer<k = 5.0>(x) y, z = my.Inner(t, x) }" +
                           function("Outer <k> (v) => (r) { r = my.Inner<by: float = @k>(v) }") +
                           function(R"(Inner <by: float = 2.0> (v, top) => (r, v) {
                             s = Scale<by: float = @by>(v) r = Clip(s, "", top) })");
  Model model = model_of(text, kInlined);
  CHECK(listing(model.graph) ==
        "Outer/Inner/s=Scale(x) t=Clip(Outer/Inner/s) Inner/s=Scale(t) y=Clip(Inner/s,,x) z=Identity(t)");
  const auto factor = [&](const char* name) {
    return std::get<float>(*model.graph.attribute(model.graph.producer(value_named(model.graph, name)), "by"));
  };
  CHECK(factor("Outer/Inner/s") == 5);
  CHECK(factor("Inner/s") == 2);
  CHECK(model.envelope.functions.empty());
  CHECK(model_of(text).envelope.functions.size() == 2);
}

TEST_CASE("a function stays if its operators may mean something else at the model's opset") {
  const std::string call = "g (float x) => (float y) { y = my.F(x) }";
  Model same = model_of(call + function("F (v) => (r) { r = Neg(v) }", 13), kInlined);
  Model other = model_of(call + function("F (v) => (r) { r = Mystery(v) }", 13), kInlined);
  CHECK(listing(same.graph) == "y=Neg(x)");
  CHECK(listing(other.graph) == "y=F(x)");
  CHECK(other.envelope.functions.size() == 1);
}

TEST_CASE("recursive and explosive functions are refused") {
  const std::string call = "g (float x) => (float y) { y = my.F0(x) }";
  CHECK_THROWS_WITH(
      model_of(call + function("F0 (v) => (r) { r = my.G(v) }") + function("G (v) => (r) { r = my.F0(v) }")),
      ContainsSubstring("the function `F0` calls itself"));
  std::string doubling = call;
  for (int level = 0; level < 60; ++level) {
    doubling += function(fmt::format("F{0} (v) => (r) {{ t = my.F{1}(v) r = my.F{1}(t) }}", level, level + 1));
  }
  CHECK_THROWS_WITH(model_of(doubling, kInlined), ContainsSubstring("expand to more than 10000000 nodes"));
}

}  // namespace
}  // namespace regraft::onnx
