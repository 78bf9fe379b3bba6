// Matrix products and Einsum.
#include <cmath>

#include "dialects/onnx/eval/kernels.hpp"
#include "dialects/onnx/eval/matrix.hpp"
#include "dialects/onnx/eval/quantized.hpp"
#include "dialects/onnx/infer/algebra.hpp"

namespace regraft::eval {
namespace {

/// A sum of this many products of integer inputs must not outgrow a double's digits.
void require_exact_sums(const Step& step, std::int64_t terms) {
  if (!ir::is_integer(step.element())) return;
  auto bound = static_cast<double>(terms);
  for (std::size_t position = 0; position < step.input_count(); ++position) {
    if (!step.has(position)) continue;
    double most = 1;
    for (const double value : step.input_reals(position)) most = std::max(most, std::abs(value));
    bound *= most;
  }
  require(bound < kExactIntegers, Error::Kind::too_large, "its integers are too large to compute with exactly");
}

Extents batches_of(const Extents& shape) {
  return {shape.begin(), shape.end() - std::min<std::int64_t>(std::ssize(shape), 2)};
}

/// As NumPy's `matmul`, whose result has the given shape.
std::vector<double> multiply(const Tensor& left, const Tensor& right, const Extents& shape) {
  const std::size_t left_rank = left.shape().size();
  const std::size_t right_rank = right.shape().size();
  ProductSizes sizes{left_rank > 1 ? left.shape()[left_rank - 2] : 1, left.shape().back(),
                     right_rank > 1 ? right.shape().back() : 1};
  std::vector<double> results(ir::element_count(shape));
  if (sizes.depth == 0) return results;
  const Reals first = to_reals(left);
  const Reals second = to_reals(right);
  if (right_rank <= 2) {
    sizes.rows = left.size() / sizes.depth;
    add_product(first.data(), second.data(), results.data(), sizes);
    return results;
  }
  const Extents batches(shape.begin(), shape.end() - (left_rank > 1 ? 2 : 1));
  const Layout left_batches = Layout::broadcast(batches_of(left.shape()), batches);
  const Layout right_batches = Layout::broadcast(batches_of(right.shape()), batches);
  for (std::int64_t batch = 0, count = ir::element_count(batches); batch < count; ++batch) {
    add_product(&first[left_batches.locate(batch) * sizes.rows * sizes.depth],
                &second[right_batches.locate(batch) * sizes.depth * sizes.columns],
                &results[batch * sizes.rows * sizes.columns], sizes);
  }
  return results;
}

void mat_mul(Step& step) {
  require_exact_sums(step, step.input_shape(0).back());
  step.give(multiply(step.input(0), step.input(1), step.shape()));
}

/// `right` and the zero points are positions of inputs.
std::vector<double> multiply_centred(const Step& step, std::size_t right, std::size_t left_zero,
                                     std::size_t right_zero) {
  const auto varies_in_a_sum = [&](std::size_t zero, std::size_t from_end) {
    return step.has(zero) && step.rank(zero) > 1 && step.input_shape(zero)[step.rank(zero) - from_end] != 1;
  };
  require(!varies_in_a_sum(left_zero, 1) && !varies_in_a_sum(right_zero, 2),
          "a zero point is for a whole row or column");
  return multiply(centred(step, 0, left_zero, batches_of(step.input_shape(0)).size()),
                  centred(step, right, right_zero, step.rank(right) - 1), step.shape());
}

void quantized_mat_mul(Step& step) {
  give_requantized(step, multiply_centred(step, 3, 2, 5), std::max<std::size_t>(step.shape().size(), 1) - 1);
}

void gemm(Step& step) {
  const auto matrix = [&](std::size_t position, std::string_view transposed) {
    return step.flag(transposed) ? permute(unpacked(step.input(position)), {1, 0}) : step.input(position);
  };
  const double alpha = step.real("alpha");
  const double beta = step.real("beta");
  require(ir::is_float(step.element()) || (alpha == 1 && beta == 1), "integers cannot be scaled");
  const Tensor left = matrix(0, "transA");
  require_exact_sums(step, left.shape().back() + 1);
  std::vector<double> results = multiply(left, matrix(1, "transB"), step.shape());
  require(!step.has(2) || beta != 0 || step.input(2).all_finite(), Error::Kind::runtimes_differ,
          "ONNX Runtime ignores the addend where `beta` is 0");
  require(!step.has(2) || beta == 1 || left.size() > 0, Error::Kind::runtimes_differ,
          "ONNX Runtime ignores `beta` beside an empty product");
  const Reals addend = step.spread(2, step.shape(), 0);
  for (std::size_t at = 0; at < results.size(); ++at) results[at] = (alpha * results[at]) + (beta * addend[at]);
  step.give(std::move(results));
}

/// How a tensor with these labels is walked by a loop over every label. A repeated label walks a diagonal.
Layout by_labels(const infer::Equation& equation, const std::vector<int>& labels, const Extents& shape) {
  const Extents strides = Layout::broadcast(shape, shape).strides;
  Layout layout;
  for (const auto& [label, size] : equation.sizes) {
    layout.extents.push_back(size.value());
    layout.strides.push_back(0);
    for (std::size_t axis = 0; axis < labels.size(); ++axis)
      layout.strides.back() += labels[axis] == label ? strides[axis] : 0;
  }
  return layout;
}

void einsum(Step& step) {
  const infer::Equation equation = infer::parse_equation(step);
  std::vector<Reals> inputs;
  std::vector<Layout> layouts;
  for (std::size_t position = 0; position < step.input_count(); ++position) {
    inputs.push_back(step.input_reals(position));
    layouts.push_back(by_labels(equation, equation.inputs[position], step.input_shape(position)));
  }
  layouts.push_back(by_labels(equation, equation.output, step.shape()));
  require_exact_sums(step, bounded_count(layouts.back().extents) / step.size());
  std::vector<double> results(step.size());
  for_each_run(layouts, [&](const Run& run) {
    for (std::int64_t at = 0; at < run.length; ++at) {
      double term = 1;
      for (std::size_t input = 0; input < inputs.size(); ++input) term *= inputs[input][run.at(input, at)];
      results[run.at(inputs.size(), at)] += term;
    }
  });
  step.give(std::move(results));
}

constexpr auto kKernels = std::to_array<Kernel>({
    {"Einsum", einsum},
    {"Gemm", gemm},
    {"MatMul", mat_mul},
    {"MatMulInteger", [](Step& step) { step.give(multiply_centred(step, 1, 2, 3)); }},
    {"QLinearMatMul", quantized_mat_mul},
});

}  // namespace

std::span<const Kernel> product_kernels() { return kKernels; }

}  // namespace regraft::eval
