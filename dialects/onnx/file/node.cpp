#include "dialects/onnx/file/node.hpp"

#include <algorithm>
#include <cstring>

#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

AttributeCode code_of(Tag tag) {
  switch (tag) {
    case AttributeField::kFloat: return AttributeCode::real;
    case AttributeField::kInt: return AttributeCode::integer;
    case AttributeField::kString: return AttributeCode::string;
    case AttributeField::kTensor: return AttributeCode::tensor;
    case AttributeField::kGraph: return AttributeCode::graph;
    case AttributeField::kFloats:
    case packed(AttributeField::kFloats): return AttributeCode::reals;
    case AttributeField::kInts:
    case packed(AttributeField::kInts): return AttributeCode::integers;
    case AttributeField::kStrings: return AttributeCode::strings;
    case AttributeField::kGraphs: return AttributeCode::graphs;
    default: return AttributeCode::undefined;
  }
}

void append_floats(const Field& field, std::vector<float>& values) {
  std::string_view bytes = field.bytes();
  if (bytes.size() % sizeof(float) != 0) throw Error("a list of floats is damaged");
  for (; !bytes.empty(); bytes.remove_prefix(sizeof(float))) {
    std::memcpy(&values.emplace_back(), bytes.data(), sizeof(float));
  }
}

template <class Element, class Append>
std::vector<Element> gather(const AttributeView& attribute, Append append) {
  std::vector<Element> values;
  for_each_field(attribute.message, [&](const Field& field) {
    if (code_of(field.tag) == attribute.code) append(field, values);
  });
  return values;
}

template <class Element>
ir::Tensor tensor_of(ir::Extents shape, std::span<const Element> values) {
  if constexpr (std::is_same_v<Element, std::string>) {
    return {std::move(shape), std::vector(values.begin(), values.end())};
  } else {
    const std::span<const std::byte> bytes = std::as_bytes(values);
    return {std::is_same_v<Element, float> ? ir::ElementType::f32 : ir::ElementType::i64, std::move(shape),
            std::vector(bytes.begin(), bytes.end())};
  }
}

template <class T>
concept Plain = std::same_as<T, float> || std::same_as<T, std::int64_t> || std::same_as<T, std::string>;

}  // namespace

bool is_decoded_attribute_field(Tag tag) {
  return tag == AttributeField::kName || tag == AttributeField::kType || tag == AttributeField::kReference ||
         code_of(tag) != AttributeCode::undefined;
}

AttributeView::AttributeView(std::string_view encoded) : message(encoded) {
  // The first IR version has no `type`, and some writers fill in the fields of other types too.
  AttributeCode found = AttributeCode::other;
  for_each_field(message, [&](const Field& field) {
    if (field.tag == AttributeField::kName) {
      name = field.bytes();
    } else if (field.tag == AttributeField::kReference) {
      reference = field.bytes();
    } else if (field.tag == AttributeField::kType) {
      code = static_cast<AttributeCode>(std::clamp<std::int64_t>(field.integer, 0, ir::index(AttributeCode::other)));
    } else if (code_of(field.tag) == AttributeCode::undefined) {
      has_other_fields = true;
    } else {
      found = code_of(field.tag);
      single = field;
    }
  });
  if (code == AttributeCode::undefined) code = found;
  if (code == found) return;
  single = {};
  for_each_field(message, [&](const Field& field) {
    if (code_of(field.tag) == code) single = field;
  });
}

ir::AttributeValue AttributeView::plain_value() const {
  switch (code) {
    case AttributeCode::integer: return single.integer;
    case AttributeCode::real: return single.tag == 0 ? 0.0F : gather<float>(*this, append_floats).back();
    case AttributeCode::string: return std::string(single.bytes());
    case AttributeCode::integers: return gather<std::int64_t>(*this, append_integers);
    case AttributeCode::reals: return gather<float>(*this, append_floats);
    default:
      return gather<std::string>(*this, [](const Field& field, auto& values) { values.emplace_back(field.bytes()); });
  }
}

void NodeView::assign(std::string_view encoded) {
  message = encoded;
  name = domain = op_type = overload = {};
  inputs.clear();
  outputs.clear();
  attributes.clear();
  has_other_fields = false;
  for_each_field(message, [&](const Field& field) {
    switch (field.tag) {
      case NodeField::kInput: inputs.push_back(field.bytes()); break;
      case NodeField::kOutput: outputs.push_back(field.bytes()); break;
      case NodeField::kName: name = field.bytes(); break;
      case NodeField::kOpType: op_type = field.bytes(); break;
      case NodeField::kDomain: domain = canonical_domain(field.bytes()); break;
      case NodeField::kOverload: overload = field.bytes(); break;
      case NodeField::kAttribute: has_other_fields |= attributes.emplace_back(field.bytes()).has_other_fields; break;
      default: has_other_fields = true;
    }
  });
  if (op_type.empty()) throw Error("the node `{}` has no operator type", name);
}

ir::Tensor tensor_from(const ir::AttributeValue& plain) {
  return std::visit(
      []<class T>(const T& held) -> ir::Tensor {
        if constexpr (Plain<T>) {
          return tensor_of({}, std::span(&held, 1));
        } else if constexpr (requires { requires Plain<typename T::value_type>; }) {
          return tensor_of({std::ssize(held)}, std::span(held));
        } else {
          throw Error("a Constant must hold a tensor, numbers or strings");
        }
      },
      plain);
}

}  // namespace regraft::onnx
