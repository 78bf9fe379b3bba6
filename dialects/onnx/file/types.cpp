#include "dialects/onnx/file/types.hpp"

#include <algorithm>

#include "dialects/onnx/file/fields.hpp"
#include "ir/rank.hpp"

namespace regraft::onnx {
namespace {

using ir::Container;
using ir::Dim;

ir::ShapeId decode_shape(std::string_view message, ir::Shapes& shapes, ir::OperandId value, Trust trust) {
  std::vector<Dim> dims;
  for_each_field(message, [&](const Field& dim) {
    if (dim.tag != ShapeField::kDim) return;
    const Field size = find_field(dim.bytes(), DimField::kValue);
    const std::string_view symbol = find_field(dim.bytes(), DimField::kParam).bytes();
    // Exporters write -1, "-1", "?" and "None" for sizes that have nothing to do with each other.
    const bool is_name = !symbol.empty() && symbol != "?" && symbol != "None" && !symbol.starts_with('-');
    if (size.tag != 0 && size.integer >= 0 && trust >= Trust::sizes) {
      dims.emplace_back(size.integer);
    } else if (is_name && trust == Trust::sizes_and_symbols) {
      dims.push_back(shapes.symbol(symbol));
    } else {
      dims.push_back(shapes.unknown(value, dims.size()));
    }
  });
  ir::require_rank(dims.size());
  return shapes.intern(dims);
}

Encoder encode_shape(const ir::Shapes& shapes, ir::ShapeId shape) {
  Encoder message;
  for (const Dim dim : shapes.dims(shape)) {
    Encoder size;
    if (dim.is_static()) size.add(DimField::kValue, dim.value());
    if (const std::string_view symbol = shapes.symbol_name(dim); !symbol.empty()) size.add(DimField::kParam, symbol);
    message.add(ShapeField::kDim, size);
  }
  return message;
}

Encoder wrap(Tag tag, const Encoder& inner) {
  Encoder outer;
  outer.add(tag, inner);
  return outer;
}

}  // namespace

ir::Type declared_type(std::string_view declaration, ir::Shapes& shapes, ir::OperandId value, Trust trust) {
  ir::Type type{.shape = ir::Shapes::unranked(value)};
  std::string_view message = find_field(declaration, ValueField::kType).bytes();
  if (message.empty()) return type;
  for (const auto& [tag, container] :
       {std::pair(TypeField::kSequence, Container::sequence), std::pair(TypeField::kOptional, Container::optional)}) {
    const Field field = find_field(message, tag);
    if (field.tag == 0 || type.container != Container::tensor) continue;
    type.container = container;
    message = find_field(field.bytes(), ContainerField::kElement).bytes();
  }
  const Field tensor = find_field(message, TypeField::kTensor);
  if (tensor.tag == 0) return {.container = Container::other, .shape = type.shape};

  type.element = ir::element_type_numbered(find_field(tensor.bytes(), TensorTypeField::kElement).integer);
  if (const Field shape = find_field(tensor.bytes(), TensorTypeField::kShape);
      shape.tag != 0 && trust != Trust::nothing) {
    const ir::ShapeId decoded = decode_shape(shape.bytes(), shapes, value, trust);
    // One symbol cannot stand for the sizes of all the tensors in a sequence.
    if (type.container != Container::sequence || shapes.extents(decoded)) type.shape = decoded;
  }
  return type;
}

bool is_contradicted(std::string_view declaration, ir::Graph& graph, ir::OperandId value) {
  ir::Shapes& shapes = graph.shapes();
  const ir::Type declared = declared_type(declaration, shapes, value, Trust::sizes);
  const ir::Type& derived = graph.type(value);
  if (declared.container != Container::tensor || derived.container != Container::tensor) return false;
  if (declared.element != derived.element && std::min(declared.element, derived.element) != ir::ElementType::unknown) {
    return true;
  }
  if (!ir::Shapes::is_ranked(declared.shape) || !ir::Shapes::is_ranked(derived.shape)) return false;
  return !std::ranges::equal(shapes.dims(declared.shape), shapes.dims(derived.shape), [&](Dim claim, Dim truth) {
    return !claim.is_static() || (truth.is_static() ? claim == truth : shapes.symbol_name(truth).empty());
  });
}

bool fixes_more(std::string_view declaration, ir::Graph& graph, ir::OperandId value) {
  ir::Shapes& shapes = graph.shapes();
  const ir::ShapeId declared = declared_type(declaration, shapes, value, Trust::sizes).shape;
  const ir::ShapeId derived = graph.type(value).shape;
  return ir::Shapes::is_ranked(declared) && ir::Shapes::is_ranked(derived) &&
         !std::ranges::equal(shapes.dims(declared), shapes.dims(derived),
                             [](Dim claim, Dim truth) { return !truth.is_static() || claim == truth; });
}

Encoder encode_declaration(std::string_view name, std::string_view declaration) {
  Encoder message;
  message.add(ValueField::kName, name);
  message.append_except(declaration, {ValueField::kName});
  return message;
}

Encoder encode_declaration(std::string_view name, std::string_view declaration, const ir::Shapes& shapes,
                           const ir::Type& type) {
  Encoder message;
  message.add(ValueField::kName, name);
  if (type.element != ir::ElementType::unknown && type.container != Container::other) {
    Encoder tensor;
    tensor.add(TensorTypeField::kElement, ir::index(type.element));
    if (ir::Shapes::is_ranked(type.shape)) tensor.add(TensorTypeField::kShape, encode_shape(shapes, type.shape));
    Encoder encoded = wrap(TypeField::kTensor, tensor);
    if (type.container != Container::tensor) {
      encoded = wrap(type.container == Container::sequence ? TypeField::kSequence : TypeField::kOptional,
                     wrap(ContainerField::kElement, encoded));
    }
    encoded.append(find_field(find_field(declaration, ValueField::kType).bytes(), TypeField::kDenotation).whole());
    message.add(ValueField::kType, encoded);
  }
  message.append_except(declaration, {ValueField::kName, ValueField::kType});
  return message;
}

}  // namespace regraft::onnx
