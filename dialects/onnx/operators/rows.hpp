// Applies a function to each row of a tensor, where a row is all that some chosen axes span.
#pragma once

#include <functional>

#include "dialects/onnx/operators/step.hpp"

namespace regraft::onnx::operators {

using Row = std::span<const double>;
using RowFunction = std::function<void(Row input, std::span<double> output)>;
/// For each axis, whether rows run along it.
using Axes = std::vector<bool>;

Axes axes_between(std::size_t first, std::size_t last, std::size_t rank);
inline Axes only_axis(std::size_t axis, std::size_t rank) { return axes_between(axis, axis + 1, rank); }

/// The result has the given shape, which is the input's on every other axis.
Tensor map_rows(const Tensor& input, const Axes& axes, const Extents& shape, const RowFunction& function);
/// The result has size 1 on the chosen axes.
Tensor reduce_rows(const Tensor& input, const Axes& axes, const std::function<double(Row)>& function);

double sum(Row row);
double mean(Row row);
double sum_of_squares(Row row);
/// NaN wins.
double largest(Row row);
/// The output may be the input.
void softmax(Row input, std::span<double> output);

/// Where NaN ranks is not specified, and in ONNX Runtime it depends on its position.
Row ordered(Row row);
double log_sum_exp(Row row);
Axes named_axis(const Step& step);

}  // namespace regraft::onnx::operators
