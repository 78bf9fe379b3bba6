// Reductions and matrix products.
#include "dialects/onnx/infer/algebra.hpp"

#include <array>
#include <functional>
#include <utility>

#include "dialects/onnx/infer/rules.hpp"

namespace regraft::onnx::infer {
namespace {

void set_reduced(Call& call, const std::vector<bool>& reduced) {
  Dims dims;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
    if (!reduced[axis] || call.flag("keepdims")) dims.push_back(reduced[axis] ? 1 : call.dims(0)[axis]);
  }
  call.set_shape(std::move(dims));
}

bool is_empty(const Call& call) { return std::ranges::count(call.dims(0), 0) > 0; }

void reduce(Call& call) {
  // Of an empty input, ONNX Runtime overlooks negative axes and `noop_with_empty_axes`.
  if (is_empty(call)) {
    const Extents axes = call.static_list("axes", 1).value_or(Extents{});
    if (axes.empty() ? call.flag("noop_with_empty_axes") : std::ranges::min(axes) < 0) return;
  }
  if (const std::optional<std::vector<bool>> reduced = reduced_axes(call)) return set_reduced(call, *reduced);
  if (call.flag("keepdims")) call.set_rank(call.rank(0));
}

/// Also follows the contents, when all of them are reduced to one.
template <Dim (ir::Dimensions::*kOperation)(Dim, Dim)>
void reduce_contents(Call& call) {
  reduce(call);
  Shapes& shapes = call.shapes();
  if (call.type(0).contents == ShapeId::none || call.type(0).element != ElementType::i64) return;
  std::optional<Dim> total;
  for (const Dim element : shapes.dims(call.type(0).contents)) {
    if (call.is_undecided(element)) return;
    total = total ? std::invoke(kOperation, shapes, *total, element) : element;
  }
  if (total && shapes.is_modest(*total)) call.set_contents(std::array{*total});
}

void arg_reduce(Call& call) {
  if (is_empty(call) && call.integer("axis") < 0) return;
  std::vector<bool> reduced(call.rank(0));
  reduced[call.axis(reduced.size())] = true;
  set_reduced(call, reduced);
}

template <std::size_t kSecond>
void mat_mul(Call& call) {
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

void gemm(Call& call) {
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

void determinant(Call& call) {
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

void einsum(Call& call) {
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

constexpr auto kRules = std::to_array<Rule>({
    {"ArgMax", arg_reduce, 1, [](Call& call) { call.set_element(ElementType::i64); }},
    {"ArgMin", arg_reduce, 1, [](Call& call) { call.set_element(ElementType::i64); }},
    {"Det", determinant},
    {"Einsum", einsum},
    {"Gemm", gemm, 0},
    {"MatMul", mat_mul<1>},
    {"MatMulInteger", mat_mul<1>},
    {"QLinearMatMul", mat_mul<3>},
    {"ReduceL1", reduce},
    {"ReduceL2", reduce},
    {"ReduceLogSum", reduce},
    {"ReduceLogSumExp", reduce},
    {"ReduceMax", reduce_contents<&ir::Dimensions::maximum>},
    {"ReduceMean", reduce},
    {"ReduceMin", reduce_contents<&ir::Dimensions::minimum>},
    {"ReduceProd", reduce_contents<&ir::Dimensions::multiply>},
    {"ReduceSum", reduce_contents<&ir::Dimensions::add>},
    {"ReduceSumSquare", reduce},
});

}  // namespace

std::span<const Rule> algebra_rules() { return kRules; }

std::optional<std::vector<bool>> reduced_axes(const Call& call) {
  const std::optional<Extents> axes = call.static_list("axes", 1);
  if (!axes) return std::nullopt;
  std::vector<bool> reduced(call.rank(0), axes->empty() && !call.flag("noop_with_empty_axes"));
  for (const std::int64_t axis : *axes) reduced[normalize_axis(axis, reduced.size())] = true;
  return reduced;
}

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

}  // namespace regraft::onnx::infer
