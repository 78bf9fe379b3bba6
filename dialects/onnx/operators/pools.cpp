// Pools.
#include <cmath>
#include <functional>

#include "dialects/onnx/operators/coverage.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include "dialects/onnx/operators/rows.hpp"
#include "dialects/onnx/operators/slices.hpp"
#include "dialects/onnx/operators/windows.hpp"

namespace regraft::onnx::operators {
namespace {

void infer_pool(Call& call) {
  set_windowed(call, call.dims(0, 3)[1], pool_windows(call));
  if (call.results().size() > 1) call.results()[1].shape = call.results()[0].shape;
}

void infer_global_pool(Call& call) {
  Dims dims = call.copy_dims(0, 2);
  std::fill(dims.begin() + 2, dims.end(), 1);
  call.set_shape(std::move(dims));
}

/// What one window holds.
struct Patch {
  std::vector<double> values;
  Extents positions;  ///< In the whole input.
  std::int64_t padding = 0;
};

std::vector<double> pool(const Step& step, const std::function<double(const Patch&)>& function) {
  const WindowCoverage coverage = cover(pool_windows(step), step.input_shape(0), step.shape());
  const std::int64_t plane = count_between(step.input_shape(0), 2);
  const Reals source = step.input_reals(0);
  std::vector<double> results(step.size());
  Patch patch;
  for (std::int64_t result = 0; result < std::ssize(results); ++result) {
    patch.values.clear();
    patch.positions.clear();
    patch.padding = 0;
    for (std::int64_t tap = 0; tap < coverage.taps; ++tap) {
      const std::int64_t at = coverage.at(tap, result % coverage.windows);
      patch.padding += at == kPadding ? 1 : 0;
      if (at < 0) continue;
      patch.positions.push_back((result / coverage.windows * plane) + at);
      patch.values.push_back(source[patch.positions.back()]);
    }
    results[result] = function(patch);
  }
  return results;
}

double largest_number(Row row) {
  const double most = largest(row);
  require(!row.empty() && !std::isnan(most), Error::Kind::runtimes_differ,
          "the largest of nothing, or of NaN, is undefined");
  return most;
}

/// Renumbers a position with the spatial axes in column-major order.
std::int64_t column_major(std::int64_t position, const Extents& shape) {
  std::int64_t reversed = 0;
  for (std::size_t axis = shape.size(); axis-- > 2; position /= shape[axis]) {
    reversed = (reversed * shape[axis]) + (position % shape[axis]);
  }
  return (position * count_between(shape, 2)) + reversed;
}

void max_pool(Step& step) {
  step.give(pool(step, [](const Patch& patch) { return largest_number(patch.values); }));
  if (!step.wants(1)) return;
  const auto locate = [&](const Patch& patch) {
    const std::int64_t best = patch.positions[std::ranges::max_element(patch.values) - patch.values.begin()];
    return static_cast<double>(step.flag("storage_order") ? column_major(best, step.input_shape(0)) : best);
  };
  step.give(pool(step, locate), 1);
}

void average_pool(Step& step) {
  const bool counts_padding = step.flag("count_include_pad");
  const bool is_dilated = std::ranges::any_of(step.integers("dilations"), [](std::int64_t gap) { return gap > 1; });
  require(!counts_padding || !is_dilated || !step.flag("ceil_mode"), Error::Kind::runtimes_differ,
          "the specification and ONNX Runtime count the padding of a dilated window past the end differently");
  step.give(pool(step, [&](const Patch& patch) {
    if (!counts_padding) return mean(patch.values);
    return sum(patch.values) / static_cast<double>(std::ssize(patch.values) + patch.padding);
  }));
}

double norm(Row row, std::int64_t power) {
  double total = 0;
  for (const double value : row) total += std::pow(std::abs(value), power);
  return std::pow(total, 1 / static_cast<double>(power));
}

void lp_pool(Step& step) {
  step.give(pool(step, [power = step.integer("p")](const Patch& patch) { return norm(patch.values, power); }));
}

void global_pool(Step& step, const std::function<double(Row)>& function) {
  step.give(reduce_rows(step.input(0), axes_between(2, step.rank(0), step.rank(0)), function));
}

void global_lp_pool(Step& step) {
  global_pool(step, [power = step.integer("p")](Row row) { return norm(row, power); });
}

}  // namespace

std::vector<Operator> pools_family() {
  return {
      {"AveragePool", {infer_pool}, average_pool},
      {"GlobalAveragePool", {infer_global_pool}, [](Step& step) { global_pool(step, mean); }},
      {"GlobalLpPool", {infer_global_pool}, global_lp_pool},
      {"GlobalMaxPool", {infer_global_pool}, [](Step& step) { global_pool(step, largest_number); }},
      {"LpPool", {infer_pool}, lp_pool},
      {"MaxPool", {infer_pool}, max_pool},
  };
}

}  // namespace regraft::onnx::operators
