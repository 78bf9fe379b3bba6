// NodeProto and AttributeProto, split into views of their parts.
#pragma once

#include <string_view>
#include <vector>

#include "dialects/onnx/file/fields.hpp"
#include <regraft/ir/attributes.hpp>
#include <regraft/ir/tensor.hpp>

namespace regraft::onnx {

struct AttributeView {
  explicit AttributeView(std::string_view encoded);

  /// The value, if it is a number, a string or a list of either.
  [[nodiscard]] ir::AttributeValue plain_value() const;

  std::string_view message;
  std::string_view name;
  std::string_view reference;  ///< The attribute of the enclosing function that gives the value, if one does.
  AttributeCode code = AttributeCode::undefined;
  Field single{};  ///< The field with the value, unless that is a list.
  bool has_other_fields = false;
};

/// Whether the graph holds all that this field of an AttributeProto says.
bool is_decoded_attribute_field(Tag tag);

struct NodeView {
  /// Keeps the memory of the lists.
  void assign(std::string_view encoded);

  std::string_view message;
  std::string_view name;
  std::string_view domain;
  std::string_view op_type;
  std::string_view overload;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<AttributeView> attributes;
  bool has_other_fields = false;
};

/// The tensor that a Constant node means by `value_int`, `value_floats` and the like.
ir::Tensor tensor_from(const ir::AttributeValue& plain);

}  // namespace regraft::onnx
