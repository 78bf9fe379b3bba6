#include "dialects/onnx/operators/rows.hpp"

#include <cmath>
#include <numeric>

#include "ir/scalar/operations.hpp"

namespace regraft::onnx::operators {

Axes axes_between(std::size_t first, std::size_t last, std::size_t rank) {
  Axes axes(rank);
  for (std::size_t axis = first; axis < last; ++axis) axes[axis] = true;
  return axes;
}

Tensor map_rows(const Tensor& input, const Axes& axes, const Extents& shape, const RowFunction& function) {
  std::vector<std::size_t> order;
  for (const bool along : {false, true}) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (axes[axis] == along) order.push_back(axis);
    }
  }
  const Reals source = to_reals(permute(unpacked(input), order));
  const StridedView layout = StridedView::dense(shape).permuted(order);
  const std::size_t rows = count_between(layout.extents, 0, std::ranges::count(axes, false));
  std::vector<double> values(bounded_count(shape));
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t read_length = source.size() / rows;
    const std::size_t written = values.size() / rows;
    function(source.subspan(row * read_length, read_length), std::span(values).subspan(row * written, written));
  }
  const Buffer result(ElementType::f64, shape);
  copy(flat_tensor(std::move(values)), StridedView::dense(layout.extents), result.bytes(), layout);
  return result.tensor();
}

Tensor reduce_rows(const Tensor& input, const Axes& axes, const std::function<double(Row)>& function) {
  Extents shape = input.shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = axes[axis] ? 1 : shape[axis];
  return map_rows(input, axes, shape, [&](Row row, std::span<double> output) { output[0] = function(row); });
}

double sum(Row row) { return row.empty() ? 0 : std::accumulate(row.begin() + 1, row.end(), row.front()); }

double mean(Row row) {
  require(!row.empty(), "the mean of nothing is undefined");
  return sum(row) / static_cast<double>(row.size());
}

double sum_of_squares(Row row) { return std::inner_product(row.begin(), row.end(), row.begin(), 0.0); }

double largest(Row row) { return std::accumulate(row.begin(), row.end(), -HUGE_VAL, scalar::max<double>); }

void softmax(Row input, std::span<double> output) {
  std::ranges::transform(input, output.begin(),
                         [most = largest(input)](double value) { return std::exp(value - most); });
  const double total = sum(output);
  for (double& value : output) value /= total;
}

Row ordered(Row row) {
  require(std::ranges::none_of(row, scalar::is_nan<double>), Error::Kind::runtimes_differ,
          "NaN has no place in an order");
  return row;
}

double log_sum_exp(Row row) {
  const double most = std::isfinite(largest(row)) ? largest(row) : 0;
  double total = 0;
  for (const double value : row) total += std::exp(value - most);
  return std::log(total) + most;
}

Axes named_axis(const Step& step) { return only_axis(step.axis(step.rank(0)), step.rank(0)); }

}  // namespace regraft::onnx::operators
