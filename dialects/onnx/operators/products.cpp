// Matrix products and Einsum.
#include "dialects/onnx/operators/products.hpp"

#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "dialects/onnx/operators/conversions.hpp"
#include "dialects/onnx/operators/matrix.hpp"
#include "dialects/onnx/operators/operator.hpp"

namespace regraft::onnx::operators {
namespace {

template <std::size_t kSecond>
void infer_mat_mul(Call& call) {
  if (!call.is_ranked(kSecond)) return;
  const std::span<const Dim> left = call.dims(0, 1);
  const std::span<const Dim> right = call.dims(kSecond, 1);
  const auto batches = [](std::span<const Dim> dims) { return dims.first(std::max<std::size_t>(dims.size(), 2) - 2); };
  call.unify(left.back(), right[batches(right).size()]);
  Dims dims = call.broadcast(batches(left), batches(right));
  if (left.size() > 1) dims.push_back(left[left.size() - 2]);
  if (right.size() > 1) dims.push_back(right.back());
  call.set_shape(std::move(dims));
}

void infer_gemm(Call& call) {
  // From opset 29 the first input may have any rank, of which nothing is inferred.
  if (call.since() >= 29 && !(call.is_ranked(0) && call.dims(0).size() == 2)) return;
  const auto matrix = [&](std::size_t position, std::string_view transposed) {
    Dims dims = call.is_ranked(position) ? call.copy_dims(position) : Dims(2, call.undecided());
    require(dims.size() == 2, "the inputs must be matrices");
    if (call.flag(transposed)) std::swap(dims[0], dims[1]);
    return dims;
  };
  const Dims left = matrix(0, "transA");
  const Dims right = matrix(1, "transB");
  call.unify(left[1], right[0]);
  const Dims dims{left[0], right[1]};
  if (call.has(2) && call.is_ranked(2)) {
    const std::span<const Dim> addend = call.dims(2);
    require(addend.size() <= 2, "the addend has more than two axes");
    for (std::size_t axis = 0; axis < addend.size(); ++axis) {
      if (call.shapes().proved_different(addend[axis], 1)) call.unify(addend[axis], dims[2 - addend.size() + axis]);
    }
  }
  call.set_shape(dims);
}

void infer_determinant(Call& call) {
  Dims dims = call.copy_dims(0, 2);
  dims.resize(dims.size() - 2);
  call.set_shape(std::move(dims));
}

constexpr std::string_view kEllipsis = "...";

std::vector<int> parse_labels(std::string_view term, std::int64_t ellipsis_rank) {
  std::vector<int> labels;
  const std::size_t ellipsis = term.find(kEllipsis);
  for (std::size_t at = 0; at < term.size(); ++at) {
    if (at == ellipsis) {
      for (auto label = static_cast<int>(-ellipsis_rank); label < 0; ++label) labels.push_back(label);
      at += kEllipsis.size() - 1;
    } else {
      require((term[at] >= 'a' && term[at] <= 'z') || (term[at] >= 'A' && term[at] <= 'Z'),
              "the equation is malformed");
      labels.push_back(term[at]);
    }
  }
  return labels;
}

void infer_einsum(Call& call) {
  for (std::size_t position = 0; position < call.input_count(); ++position) {
    if (!call.is_ranked(position)) return;
  }
  const Equation equation = parse_equation(call);
  Dims dims;
  for (const int label : equation.output) {
    require(equation.sizes.contains(label) && std::ranges::count(equation.output, label) == 1,
            "an output label is repeated, or is in no input");
    dims.push_back(equation.sizes.at(label));
  }
  call.set_shape(std::move(dims));
}

}  // namespace

Equation parse_equation(const Call& call) {
  std::string text(call.text("equation"));
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  std::string_view rest = std::string_view(text).substr(0, arrow);
  require(std::cmp_equal(std::ranges::count(rest, ',') + 1, call.input_count()),
          "the equation has the wrong number of terms");

  Equation equation;
  std::map<int, int> uses;
  for (std::size_t position = 0; position < call.input_count(); ++position) {
    const std::string_view term = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(rest.size(), term.size() + 1));
    const std::span<const Dim> dims = call.dims(position);
    const auto& labels =
        equation.inputs.emplace_back(parse_labels(term, std::ssize(dims) + std::ssize(kEllipsis) - std::ssize(term)));
    require(labels.size() == dims.size(), "a term does not fit the rank of its input");
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      Dim& size = equation.sizes.emplace(labels[axis], 1).first->second;
      size = call.broadcast(std::array{size}, dims.subspan(axis, 1)).front();
      ++uses[labels[axis]];
    }
  }
  if (arrow != std::string::npos) {
    equation.output = parse_labels(std::string_view(text).substr(arrow + 2), uses.empty() ? 0 : -uses.begin()->first);
    return equation;
  }
  for (const auto [label, count] : uses) {
    if (label < 0 || count == 1) equation.output.push_back(label);
  }
  return equation;
}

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
  const StridedView left_batches = StridedView::broadcast(batches_of(left.shape()), batches);
  const StridedView right_batches = StridedView::broadcast(batches_of(right.shape()), batches);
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
StridedView by_labels(const Equation& equation, const std::vector<int>& labels, const Extents& shape) {
  const Extents strides = StridedView::broadcast(shape, shape).strides;
  StridedView layout;
  for (const auto& [label, size] : equation.sizes) {
    layout.extents.push_back(size.value());
    layout.strides.push_back(0);
    for (std::size_t axis = 0; axis < labels.size(); ++axis)
      layout.strides.back() += labels[axis] == label ? strides[axis] : 0;
  }
  return layout;
}

void einsum(Step& step) {
  const Equation equation = parse_equation(step);
  std::vector<Reals> inputs;
  std::vector<StridedView> layouts;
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

}  // namespace

std::vector<Operator> products_family() {
  return {
      {"Det", {infer_determinant}},
      {"Einsum", {infer_einsum}, einsum},
      {"Gemm", {infer_gemm, 0}, gemm},
      {"MatMul", {infer_mat_mul<1>}, mat_mul},
      {"MatMulInteger", {infer_mat_mul<1>}, [](Step& step) { step.give(multiply_centred(step, 1, 2, 3)); }},
      {"QLinearMatMul", {infer_mat_mul<3>}, quantized_mat_mul},
  };
}

}  // namespace regraft::onnx::operators
