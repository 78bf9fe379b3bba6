// Reductions, running totals and rankings.
#include "dialects/onnx/operators/reductions.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "dialects/onnx/operators/operator.hpp"
#include "dialects/onnx/operators/rows.hpp"
#include "ir/scalar/operations.hpp"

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

void top_k(Call& call) {
  Dims dims = call.copy_dims(0);
  Dim& size = dims[call.axis(dims.size())];
  const Dim count = call.has(1) ? call.scalar(1).value_or(call.undecided()) : call.integer("k");
  require(!call.shapes().proved_less(size, count), "k exceeds the size of the axis");
  size = count;
  call.set_shape(std::move(dims));
  if (call.results().size() > 1) call.results()[1].shape = call.results()[0].shape;
}

void running_total(Call& call) {
  like_input(call);
  const std::optional<Dim> axis = call.scalar(1);
  if (axis && axis->is_static()) check_axis(call, axis->value());
}

}  // namespace

std::optional<std::vector<bool>> reduced_axes(const Call& call) {
  const std::optional<Extents> axes = call.static_list("axes", 1);
  if (!axes) return std::nullopt;
  std::vector<bool> reduced(call.rank(0), axes->empty() && !call.flag("noop_with_empty_axes"));
  for (const std::int64_t axis : *axes) reduced[normalize_axis(axis, reduced.size())] = true;
  return reduced;
}

}  // namespace regraft::onnx::infer

namespace regraft::onnx::operators {
namespace {

double product(Row row) { return std::accumulate(row.begin(), row.end(), 1.0, scalar::mul<double>); }

double sum_of_magnitudes(Row row) {
  return std::accumulate(row.begin(), row.end(), 0.0,
                         [](double total, double value) { return total + std::abs(value); });
}

Tensor reduced(const Step& step, const std::function<double(Row)>& function) {
  return reduce_rows(step.input(0), infer::reduced_axes(step).value_or(Axes{}), function);
}

template <double (*kFunction)(Row)>
void reduce(Step& step) {
  step.give(reduced(step, kFunction));
}

/// For those whose value on integers depends on where an implementation truncates.
template <double (*kFunction)(Row)>
void reduce_floats(Step& step) {
  require(ir::is_float(step.element()), Error::Kind::not_implemented, "it is not implemented for integers");
  reduce<kFunction>(step);
}

void reduce_log_sum_exp(Step& step) {
  require(step.input(0).all_finite(), Error::Kind::runtimes_differ, "ONNX Runtime gives NaN for some infinities");
  reduce_floats<log_sum_exp>(step);
}

template <bool kLargest>
void reduce_to_extreme(Step& step) {
  const bool has_infinity = ir::info(step.element()).has_infinity;
  step.give(reduced(step, [&](Row row) {
    require(has_infinity || !row.empty(), Error::Kind::runtimes_differ,
            "the specification and ONNX Runtime differ on the extreme of no integers");
    if (ordered(row).empty()) return kLargest ? -HUGE_VAL : HUGE_VAL;
    return kLargest ? std::ranges::max(row) : std::ranges::min(row);
  }));
}

template <bool kLargest>
void find_extreme(Step& step) {
  const bool takes_last = step.flag("select_last_index");
  step.give(reduce_rows(step.input(0), named_axis(step), [&](Row row) {
    require(!ordered(row).empty(), "the axis is empty");
    std::size_t best = 0;
    for (std::size_t at = 1; at < row.size(); ++at) {
      if (row[at] == row[best] ? takes_last : (row[at] > row[best]) == kLargest) best = at;
    }
    return static_cast<double>(best);
  }));
}

void top_k(Step& step) {
  require(step.integer("sorted", 1) != 0, "the order of its results is undefined");
  const double sign = step.integer("largest", 1) != 0 ? -1 : 1;
  for (const std::size_t result : {0, 1}) {
    const auto select = [&](Row row, std::span<double> output) {
      Extents order = infer::first_integers(ordered(row).size());
      std::ranges::partial_sort(order, order.begin() + std::ssize(output), {},
                                [&](std::int64_t at) { return std::pair(sign * row[at], at); });
      for (std::size_t at = 0; at < output.size(); ++at) {
        output[at] = result == 0 ? row[order[at]] : static_cast<double>(order[at]);
      }
    };
    step.give(map_rows(step.input(0), named_axis(step), step.shape(), select), result);
  }
}

template <double (*kOperation)(double, double), int kIdentity>
void running_total(Step& step) {
  const std::size_t axis = infer::normalize_axis(step.input(1).reshaped({}).integer(0), step.rank(0));
  const bool is_reversed = step.flag("reverse");
  const bool is_exclusive = step.flag("exclusive");
  step.give(
      map_rows(step.input(0), only_axis(axis, step.rank(0)), step.shape(), [&](Row row, std::span<double> output) {
        double total = kIdentity;
        for (std::size_t done = 0; done < row.size(); ++done) {
          const std::size_t at = is_reversed ? row.size() - 1 - done : done;
          const double before = std::exchange(total, done == 0 ? row[at] : kOperation(total, row[at]));
          output[at] = is_exclusive ? before : total;
        }
      }));
}

}  // namespace

std::vector<Operator> reductions_family() {
  return {
      {"ArgMax", {infer::arg_reduce, 1, [](Call& call) { call.set_element(ElementType::i64); }}, find_extreme<true>},
      {"ArgMin", {infer::arg_reduce, 1, [](Call& call) { call.set_element(ElementType::i64); }}, find_extreme<false>},
      {"CumProd", {infer::running_total, 0}, running_total<scalar::mul<double>, 1>},
      {"CumSum", {infer::running_total, 0}, running_total<scalar::add<double>, 0>},
      {"ReduceL1", {infer::reduce}, reduce<sum_of_magnitudes>},
      {"ReduceL2", {infer::reduce}, reduce_floats<+[](Row row) { return std::sqrt(sum_of_squares(row)); }>},
      {"ReduceLogSum", {infer::reduce}, reduce_floats<+[](Row row) { return std::log(sum(row)); }>},
      {"ReduceLogSumExp", {infer::reduce}, reduce_log_sum_exp},
      {"ReduceMax", {infer::reduce_contents<&ir::Dimensions::maximum>}, reduce_to_extreme<true>},
      {"ReduceMean", {infer::reduce}, reduce_floats<mean>},
      {"ReduceMin", {infer::reduce_contents<&ir::Dimensions::minimum>}, reduce_to_extreme<false>},
      {"ReduceProd", {infer::reduce_contents<&ir::Dimensions::multiply>}, reduce<product>},
      {"ReduceSum", {infer::reduce_contents<&ir::Dimensions::add>}, reduce<sum>},
      {"ReduceSumSquare", {infer::reduce}, reduce<sum_of_squares>},
      {"TopK", {infer::top_k}, top_k},
  };
}

}  // namespace regraft::onnx::operators
