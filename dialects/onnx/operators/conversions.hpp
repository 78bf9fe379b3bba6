// What the integer forms of MatMul and Conv do before and after their product.
#pragma once

#include "dialects/onnx/operators/step.hpp"

namespace regraft::onnx::operators {

/// An input less its zero point, in double precision. Several zero points in one axis go along `axis`.
Tensor centred(const Step& step, std::size_t position, std::size_t zero_point, std::size_t axis);
/// Scales the sums of a QLinear operator to its result. Several scales of the weights go along `axis`.
void give_requantized(Step& step, const std::vector<double>& sums, std::size_t axis);

}  // namespace regraft::onnx::operators
