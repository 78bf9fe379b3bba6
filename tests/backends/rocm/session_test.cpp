#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/output_file.hpp"
#include "support/temporary_folder.hpp"
#include <regraft/backends/rocm/compile.hpp>
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/rules/standard.hpp>

extern "C" void run_from_c(const char* folder, float* result, char* message);

namespace regraft::rocm {
namespace {

ir::Tensor pair(std::int64_t first, std::int64_t second) {
  return ir::Tensor::from_integers(ir::ElementType::i64, {2}, std::array{first, second});
}

TEST_CASE("a session runs again as if for the first time") {
  const engine::Rulebook book = standard_rulebook();
  onnx::Model model = onnx::parse_model_text(R"(
      <ir_version: 10, opset_import: ["": 21]>
      pick (int64[2] at, int64[2] table = {10, 20}) => (int64[2] y) { y = Gather(table, at) })",
                                             book.dialects());
  const TemporaryFolder folder;
  const std::unique_ptr<Device> device = open_host();
  save(compile(model.graph, book, {.architecture = device->architecture(), .cache = {folder / "cache"}}).program,
       folder / "compiled");
  Session session(load(folder / "compiled"), *device);

  CHECK(session.run({{"at", pair(1, 0)}, {"table", pair(3, 4)}})[0] == pair(4, 3));
  CHECK_THROWS_WITH(session.run({{"at", pair(0, 2)}}), "an index that the model gathers by is out of range");
  CHECK(session.run({{"at", pair(1, 0)}})[0] == pair(20, 10));
}

TEST_CASE("each run draws other random numbers, and a fresh session the same ones again") {
  const engine::Rulebook book = standard_rulebook();
  onnx::Model model = onnx::parse_model_text(R"(
      <ir_version: 10, opset_import: ["": 21]>
      draw () => (float[8] y) { y = RandomNormal<shape = [8], seed = 3.0>() })",
                                             book.dialects());
  const TemporaryFolder folder;
  const std::unique_ptr<Device> device = open_host();
  const Program program =
      compile(model.graph, book, {.architecture = device->architecture(), .cache = {folder / "cache"}}).program;
  const auto two_runs = [&] {
    Session session(program, *device);
    return std::array{session.run({})[0], session.run({})[0]};
  };
  const auto draws = two_runs();
  CHECK_FALSE(draws[0] == draws[1]);
  CHECK(draws == two_runs());
}

TEST_CASE("a host in C keeps a state and an output on the device") {
  const engine::Rulebook book = standard_rulebook();
  onnx::Model model = onnx::parse_model_text(R"(
      <ir_version: 10, opset_import: ["": 21]>
      log (float[1, n] x, float[1, m] past) => (float[1, k] y, float[1, k] all)
      { all = Concat<axis = 1>(past, x)  y = Add(all, all) })",
                                             book.dialects());
  const TemporaryFolder folder;
  const CompileOptions options{
      .architecture = Architecture::named("host"), .cache = {folder / "cache"}, .states = {{"all", "past"}}};
  save(compile(model.graph, book, options).program, folder / "compiled");
  std::array<float, 4> result{};
  std::array<char, 256> message{};
  run_from_c((folder / "compiled").c_str(), result.data(), message.data());
  CHECK(std::string(message.data()).empty());
  CHECK(result == std::array<float, 4>{2, 4, 4, 8});
  run_from_c((folder / "absent").c_str(), result.data(), message.data());
  CHECK_THAT(message.data(), Catch::Matchers::ContainsSubstring("plan.json"));
}

TEST_CASE("a plan that leaves its memory is not loaded") {
  const BasicMatrix<Number> square{.pitch = 2};
  const Step::Gemm gemm{ir::ElementType::f32, 1, 2, 2, 2, 1, square, square, square};
  const Program sound{.architecture = "host",
                      .code = {""},
                      .inputs = {{"x", ir::ElementType::f32, {2, 2}, 0}},
                      .outputs = {{"y", ir::ElementType::f32, {2, 2}, 16}},
                      .steps = {{gemm, {0, 0, 16}}},
                      .memory_bytes = 32};
  const TemporaryFolder folder;
  const auto reload = [&](void (*spoil)(Program&)) {
    Program program = sound;
    spoil(program);
    save(program, folder / "compiled");
    return load(folder / "compiled");
  };
  CHECK(reload([](Program&) {}).memory_bytes == 32);
  for (void (*spoil)(Program&) : std::initializer_list<void (*)(Program&)>{
           [](Program& program) { program.memory_bytes = 31; },
           [](Program& program) { program.inputs[0].address = UINT64_MAX; },
           [](Program& program) { program.inputs[0].has_default = true; },
           [](Program& program) { program.fault = 29; },
           [](Program& program) { program.steps[0].arguments.pop_back(); },
           [](Program& program) { program.steps[0].footprints.resize(2); },
           [](Program& program) { program.steps[0].footprints.assign(3, {17}); },
           [](Program& program) { std::get<Step::Gemm>(program.steps[0].work).result.pitch = 3; },
           [](Program& program) { std::get<Step::Gemm>(program.steps[0].work).left.pitch = -2; },
       }) {
    CHECK_THROWS_WITH(reload(spoil), Catch::Matchers::ContainsSubstring("plan.json is damaged: "));
  }
}

TEST_CASE("a plan with a real for an integer, or nested without end, is not loaded") {
  const TemporaryFolder folder;
  for (const std::string& value : {std::string("1e30"), std::string(100'000, '[') + std::string(100'000, ']')}) {
    write_file(folder / "plan.json", R"({"format": 1, "fault": )" + value + "}");
    CHECK_THROWS_WITH(load(folder.path()), Catch::Matchers::ContainsSubstring("has a real for an integer"));
  }
}

}  // namespace
}  // namespace regraft::rocm
