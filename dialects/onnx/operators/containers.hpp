// What the operators on sequences share with those on subgraphs.
#pragma once

#include "dialects/onnx/operators/step.hpp"
#include "ir/evaluation/walker.hpp"

namespace regraft::onnx::operators {

const Value& input_at(const Values& inputs, std::size_t position);
std::int64_t as_integer(const Value& value);
Sequence& first_sequence(Values& inputs);
Tensor scalar_tensor(ElementType type, std::int64_t value, std::size_t rank = 0);
/// Along an axis that they have, or a new one.
Tensor join(Sequence parts, std::int64_t axis, bool is_new);
Sequence split(const Tensor& tensor, std::size_t axis, const Extents& lengths, bool keeps_axis);

}  // namespace regraft::onnx::operators
