#include "tools/tasks/self_test.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/temporary_folder.hpp"
#include "verify/random.hpp"
#include <regraft/backends/rocm/compile.hpp>
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/ir/evaluation.hpp>

namespace regraft::tasks {
namespace {

// Most sizes are no multiple of a tile or a wavefront, so that the edges are tested too.
constexpr std::string_view kMap = R"(
  g ($[37, 131] x, $[131] b) => ($[37, 131] y) { s = Add(x, b)  t = Tanh(s)  y = Mul(t, x) })";
constexpr std::string_view kRows = R"(
  g ($[9, 300] x, $[300] w) => ($[9, 300] y) { n = LayerNormalization(x, w)  y = Softmax(n) })";
constexpr std::string_view kTranspose = R"(
  g ($[72, 136] x) => ($[136, 72] y) { y = Transpose(x) })";
constexpr std::string_view kPool = R"(
  g ($[1, 3, 17, 17] x) => ($[1, 3, 8, 8] y) { y = MaxPool<kernel_shape = [3, 3], strides = [2, 2]>(x) })";
constexpr std::string_view kProduct = R"(
  g ($[136, 200] a, $[200, 72] b, $[72] c) => ($[136, 72] y) { p = MatMul(a, b)  y = Add(p, c) })";
constexpr std::string_view kThinProduct = R"(
  g ($[1, 520] a, $[520, 72] b) => ($[1, 72] y) { y = MatMul(a, b) })";
constexpr std::string_view kConvolution = R"(
  g ($[1, 16, 14, 14] x, $[24, 16, 3, 3] w, $[24] b) => ($[1, 24, 14, 14] y) {
    c = Conv<pads = [1, 1, 1, 1]>(x, w, b)  y = Relu(c) })";
constexpr std::string_view kAttention = R"(
  g ($[1, 4, 72, 64] q, $[1, 2, 72, 64] k, $[1, 2, 72, 64] v) => ($[1, 4, 72, 64] y) {
    y = Attention<is_causal = 1>(q, k, v) })";

// A few roundings of the type, or for f32 a long sum in another order.
constexpr double kF32 = 1e-4;
constexpr double kF16 = 0x1p-8;
constexpr double kBf16 = 0x1p-6;

constexpr auto kTests = std::to_array<SelfTest>({
    {"map, f32", "float", kMap, kF32},
    {"map, f16", "float16", kMap, kF16},
    {"rows, f32", "float", kRows, kF32},
    {"transpose, f16", "float16", kTranspose, 0},
    {"pool, f32", "float", kPool, 0},
    {"product, f32", "float", kProduct, kF32},
    {"product, f16", "float16", kProduct, kF16},
    {"product, bf16", "bfloat16", kProduct, kBf16},
    {"thin product, f16", "float16", kThinProduct, kF16},
    {"convolution, f16", "float16", kConvolution, kF16},
    {"attention, f16", "float16", kAttention, 2 * kF16},
    {"BLAS product, f32", "float", kProduct, kF32, true},
    {"BLAS product, f16", "float16", kProduct, kF16, true},
    {"BLAS product, bf16", "bfloat16", kProduct, kBf16, true},
});

onnx::Model model_of(const SelfTest& test, const engine::Rulebook& book) {
  std::string text = R"(<ir_version: 11, opset_import: ["": 23]>)";
  for (const char& letter : test.graph) text += letter == '$' ? test.type : std::string_view(&letter, 1);
  return onnx::parse_model_text(text, book.dialects());
}

/// Each test has its own, or results that an earlier one left in device memory could pass for its.
rocm::Inputs inputs_for(const SelfTest& test, const rocm::Program& program) {
  verify::Random random(ir::hash_bytes(std::as_bytes(std::span(test.name)), 0));
  rocm::Inputs inputs;
  for (const rocm::Binding& input : program.inputs) {
    const ir::Extents shape = rocm::evaluate(input.shape, {});
    std::vector<double> values(ir::element_count(shape));
    std::ranges::generate(values, [&] { return random.normal(); });
    inputs[input.name] = ir::Tensor::from_numbers(input.type, shape, values);
  }
  return inputs;
}

double compare(const ir::Tensor& actual, const ir::Tensor& expected, double tolerance) {
  double largest = 0;
  for (std::int64_t at = 0; at < expected.size(); ++at) largest = std::max(largest, std::abs(expected.number(at)));
  double worst = 0;
  std::vector<std::int64_t> wrong;
  for (std::int64_t at = 0; at < expected.size(); ++at) {
    const double error = std::abs(actual.number(at) - expected.number(at)) / largest;
    if (std::isnan(error) || error > tolerance) wrong.push_back(at);
    worst = std::max(worst, error);
  }
  if (wrong.empty()) return worst;
  throw Error("{} of {} values are wrong; number {} is {:g}, and should be {:g}", wrong.size(), expected.size(),
              wrong[0], actual.number(wrong[0]), expected.number(wrong[0]));
}

}  // namespace

std::span<const SelfTest> self_tests() { return kTests; }

rocm::Program compile_self_test(const SelfTest& test, const engine::Rulebook& book,
                                const rocm::Architecture& architecture) {
  const TemporaryFolder cache;
  onnx::Model model = model_of(test, book);
  return rocm::compile(model.graph, book,
                       {.architecture = architecture, .use_blas = test.uses_blas, .cache = {cache.path()}})
      .program;
}

double run_self_test(const SelfTest& test, const engine::Rulebook& book, rocm::Device& device) {
  rocm::Session session(compile_self_test(test, book, device.architecture()), device);
  const rocm::Inputs inputs = inputs_for(test, session.program());
  onnx::Model model = model_of(test, book);
  return compare(session.run(inputs).at(0), eval::run(model.graph, {inputs.begin(), inputs.end()}).at(0),
                 test.tolerance);
}

}  // namespace regraft::tasks
