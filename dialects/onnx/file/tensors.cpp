#include "dialects/onnx/file/tensors.hpp"

#include <algorithm>
#include <cstring>

#include "dialects/onnx/file/fields.hpp"
#include "ir/packing.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using ir::ElementType;

/// Whether an `ir::Tensor` and a name say all that the field does.
bool is_decoded(Tag tag) {
  constexpr std::array kDecoded{TensorField::kDims,       TensorField::kDataType,     TensorField::kFloatData,
                                TensorField::kInt32Data,  TensorField::kStringData,   TensorField::kInt64Data,
                                TensorField::kName,       TensorField::kRawData,      TensorField::kDoubleData,
                                TensorField::kUint64Data, TensorField::kExternalData, TensorField::kDataLocation};
  return std::ranges::any_of(kDecoded, [&](Tag known) { return tag == known || tag == packed(known); });
}

/// Where the elements are, when not in `raw_data`.
Tag typed_field(ElementType type) {
  switch (type) {
    case ElementType::f32:
    case ElementType::c64: return TensorField::kFloatData;
    case ElementType::f64:
    case ElementType::c128: return TensorField::kDoubleData;
    case ElementType::i64: return TensorField::kInt64Data;
    case ElementType::u32:
    case ElementType::u64: return TensorField::kUint64Data;
    case ElementType::string: return TensorField::kStringData;
    default: return TensorField::kInt32Data;
  }
}

ir::Tensor view_of(ElementType type, ir::Extents shape, SharedBytes data) {
  return {type, std::move(shape), std::as_bytes(std::span(data.bytes)), std::move(data.owner)};
}

ir::Tensor from_strings(std::string_view message, ir::Extents shape) {
  std::vector<std::string> strings;
  for_each_field(message, [&](const Field& field) {
    if (field.tag == TensorField::kStringData) strings.emplace_back(field.bytes());
  });
  return {std::move(shape), std::move(strings)};
}

ir::Tensor from_typed_field(const SharedBytes& message, ElementType type, ir::Extents shape) {
  const Tag tag = typed_field(type);
  const bool is_fixed = tag == TensorField::kFloatData || tag == TensorField::kDoubleData;
  std::vector<std::string_view> runs;
  std::vector<std::int64_t> integers;
  for_each_field(message.bytes, [&](const Field& field) {
    if (field.tag != tag && field.tag != packed(tag)) return;
    is_fixed ? runs.push_back(field.bytes()) : append_integers(field, integers);
  });
  if (runs.size() == 1) return view_of(type, std::move(shape), {runs.front(), message.owner});

  if (const int bits = ir::info(type).bits; bits == 6) {
    if (std::ssize(integers) != ir::element_count(shape))
      throw Error("its shape does not fit its {} elements", integers.size());
    std::vector<std::byte> bytes(ir::byte_count(type, std::ssize(integers)));
    for (std::size_t at = 0; at < integers.size(); ++at)
      ir::write_packed(bytes.data(), at, bits, static_cast<std::byte>(integers[at]));
    return {type, std::move(shape), std::move(bytes)};
  }
  // Each varint holds the bits of one element, or of one byte of packed ones of 2 or 4 bits.
  const std::size_t width = ir::byte_count(type, 1);
  auto bytes = std::make_shared<std::string>();
  for (const std::string_view run : runs) bytes->append(run);
  for (const std::int64_t& integer : integers) bytes->append(reinterpret_cast<const char*>(&integer), width);
  return view_of(type, std::move(shape), {*bytes, bytes});
}

struct NestedField {
  Holder outer;
  Tag tag;
  Holder inner;
};

constexpr auto kNestings = std::to_array<NestedField>({
    {Holder::sparse_tensor, SparseField::kValues, Holder::tensor},
    {Holder::sparse_tensor, SparseField::kIndices, Holder::tensor},
    {Holder::attribute, AttributeField::kTensor, Holder::tensor},
    {Holder::attribute, AttributeField::kTensors, Holder::tensor},
    {Holder::attribute, AttributeField::kGraph, Holder::graph},
    {Holder::attribute, AttributeField::kGraphs, Holder::graph},
    {Holder::attribute, AttributeField::kSparseTensor, Holder::sparse_tensor},
    {Holder::attribute, AttributeField::kSparseTensors, Holder::sparse_tensor},
    {Holder::node, NodeField::kAttribute, Holder::attribute},
    {Holder::graph, GraphField::kNode, Holder::node},
    {Holder::graph, GraphField::kInitializer, Holder::tensor},
    {Holder::graph, GraphField::kSparseInitializer, Holder::sparse_tensor},
    {Holder::function, FunctionField::kNode, Holder::node},
    {Holder::function, FunctionField::kAttributeDefault, Holder::attribute},
    {Holder::training, TrainingField::kInitialization, Holder::graph},
    {Holder::training, TrainingField::kAlgorithm, Holder::graph},
});

}  // namespace

DecodedTensor TensorDecoder::decode(std::string_view message) {
  DecodedTensor result;
  ir::Extents shape;
  std::int64_t number = 0;
  std::string_view raw;
  bool is_external = false;
  bool is_segment = false;
  for_each_field(message, [&](const Field& field) {
    switch (field.tag) {
      case TensorField::kDims:
      case packed(TensorField::kDims): append_integers(field, shape); break;
      case TensorField::kDataType: number = field.integer; break;
      case TensorField::kName: result.name = field.bytes(); break;
      case TensorField::kRawData: raw = field.bytes(); break;
      case TensorField::kDataLocation: is_external = field.integer == 1; break;
      case TensorField::kSegment: is_segment = true; break;
      default: result.has_other_fields |= !is_decoded(field.tag);
    }
  });
  try {
    const ElementType type = ir::element_type_numbered(number);
    if (type == ElementType::unknown) throw Error("its element type, number {}, is not a known one", number);
    if (is_segment) throw Error("it is split into segments, which are not supported");
    if (type == ElementType::string) {
      result.tensor = from_strings(message, std::move(shape));
    } else if (is_external) {
      result.tensor = view_of(type, shape, external_.read(message, ir::byte_count(type, ir::element_count(shape))));
    } else if (!raw.empty()) {
      result.tensor = view_of(type, std::move(shape), {raw, source_});
    } else {
      result.tensor = from_typed_field({message, source_}, type, std::move(shape));
    }
  } catch (const Error& error) {
    if (result.name.empty()) throw Error("an unnamed tensor: {}", error.what());
    throw Error("the tensor `{}`: {}", result.name, error.what());
  }
  return result;
}

std::string TensorDecoder::embed(std::string_view message, Holder holder, int depth) {
  if (depth > kDeepestNesting) throw Error("subgraphs are nested more than {} deep", kDeepestNesting);
  if (holder == Holder::tensor) {
    if (find_field(message, TensorField::kDataLocation).integer != 1) return std::string(message);
    const DecodedTensor decoded = decode(message);
    return encode_tensor(decoded.tensor, decoded.name, nullptr, message).flatten();
  }
  Encoder copy;
  for_each_field(message, [&](const Field& field) {
    const auto* nesting = std::ranges::find_if(kNestings, [&](const NestedField& candidate) {
      return candidate.outer == holder && candidate.tag == field.tag;
    });
    if (nesting == kNestings.end()) {
      copy.append(field.whole());
    } else {
      copy.add(field.tag, embed(field.bytes(), nesting->inner, nesting->inner == Holder::graph ? depth + 1 : depth));
    }
  });
  return copy.flatten();
}

Encoder encode_tensor(const ir::Tensor& tensor, std::string_view name, ExternalWriter* external,
                      std::string_view original) {
  // As in ONNX's own tools. Shape inference cannot read a shape or a list of axes from external data.
  constexpr std::size_t kSmallestExternal = 1024;
  const Piece bytes = Piece::of(tensor);
  Encoder message;
  for (const std::int64_t extent : tensor.shape()) message.add(TensorField::kDims, extent);
  message.add(TensorField::kDataType, ir::index(tensor.type()));
  for (const std::string& text : tensor.strings()) message.add_view(TensorField::kStringData, {text});
  if (!name.empty()) message.add(TensorField::kName, name);
  if (external != nullptr && bytes.size() >= kSmallestExternal) {
    external->add(bytes, message);
  } else if (tensor.type() != ElementType::string) {
    message.add_view(TensorField::kRawData, bytes);
  }
  for_each_field(original, [&](const Field& field) {
    if (!is_decoded(field.tag)) message.append(field.whole());
  });
  return message;
}

}  // namespace regraft::onnx
