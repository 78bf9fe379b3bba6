// What a step from one version of an operator to the next works with.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/onnx/operators/call.hpp"

namespace regraft::onnx::upgrade {

using infer::Dim;
using infer::ElementType;
using infer::ShapeId;
using infer::Shapes;
using infer::Tensor;
using Integers = std::vector<std::int64_t>;

/// An operator on its way to the target version. Types in the graph are still valid.
struct Draft {
  ir::Graph& graph;
  ir::OperatorId original;
  int target;
  std::string_view spelling;
  std::vector<ir::OperandId> inputs;
  std::vector<ir::Attribute> attributes;
  std::uint32_t output_count;
  /// If set, makes the first result from that of the new operator.
  std::function<ir::OperandId(ir::OperandId)> finish;

  /// Adds an operator beside the original, in the form of the target version.
  [[nodiscard]] ir::OperatorId add(std::string_view op_type, std::span<const ir::OperandId> operands,
                                   std::vector<ir::Attribute> given = {}, std::uint32_t results = 1) const;
};

/// Removes the attribute.
template <class T>
std::optional<T> take(Draft& draft, std::string_view name) {
  const auto found = std::ranges::find(draft.attributes, name, &ir::Attribute::name);
  if (found == draft.attributes.end()) return std::nullopt;
  T value = std::get<T>(std::move(found->value));
  draft.attributes.erase(found);
  return value;
}

std::string_view text(const Draft& draft, std::string_view name);
/// Moves each attribute that `schema` takes as an input of the same name to that input.
void move_attributes_to_inputs(Draft& draft, const ir::Schema& schema);
void set_input(Draft& draft, std::size_t position, Tensor tensor, std::string_view role);
/// Gives the attribute this value unless it has one.
void spell_out(Draft& draft, std::string_view name, ir::AttributeValue value);
/// Refuses if one from `first` on is read.
void drop_outputs(Draft& draft, std::uint32_t first, std::string_view reason);

}  // namespace regraft::onnx::upgrade
