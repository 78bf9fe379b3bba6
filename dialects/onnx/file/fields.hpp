// The fields of onnx.proto that are read or written. All others are carried through.
#pragma once

#include "dialects/onnx/file/wire.hpp"

namespace regraft::onnx {

/// ModelProto
struct ModelField {
  static constexpr Tag kIrVersion = varint_tag(1);
  static constexpr Tag kProducerName = bytes_tag(2);
  static constexpr Tag kGraph = bytes_tag(7);
  static constexpr Tag kOpsetImport = bytes_tag(8);
  static constexpr Tag kTrainingInfo = bytes_tag(20);
  static constexpr Tag kFunction = bytes_tag(25);
};

/// OperatorSetIdProto
struct OpsetField {
  static constexpr Tag kDomain = bytes_tag(1);
  static constexpr Tag kVersion = varint_tag(2);
};

/// GraphProto
struct GraphField {
  static constexpr Tag kNode = bytes_tag(1);
  static constexpr Tag kName = bytes_tag(2);
  static constexpr Tag kInitializer = bytes_tag(5);
  static constexpr Tag kInput = bytes_tag(11);
  static constexpr Tag kOutput = bytes_tag(12);
  static constexpr Tag kValueInfo = bytes_tag(13);
  static constexpr Tag kQuantization = bytes_tag(14);
  static constexpr Tag kSparseInitializer = bytes_tag(15);
};

/// NodeProto
struct NodeField {
  static constexpr Tag kInput = bytes_tag(1);
  static constexpr Tag kOutput = bytes_tag(2);
  static constexpr Tag kName = bytes_tag(3);
  static constexpr Tag kOpType = bytes_tag(4);
  static constexpr Tag kAttribute = bytes_tag(5);
  static constexpr Tag kDocString = bytes_tag(6);
  static constexpr Tag kDomain = bytes_tag(7);
  static constexpr Tag kOverload = bytes_tag(8);
  static constexpr Tag kMetadata = bytes_tag(9);
  static constexpr Tag kDeviceConfiguration = bytes_tag(10);
};

/// NodeDeviceConfigurationProto
struct DeviceConfigurationField {
  static constexpr Tag kSharding = bytes_tag(2);
};

/// ShardingSpecProto
struct ShardingField {
  static constexpr Tag kTensorName = bytes_tag(1);
};

/// AttributeProto
struct AttributeField {
  static constexpr Tag kName = bytes_tag(1);
  static constexpr Tag kFloat = fixed32_tag(2);
  static constexpr Tag kInt = varint_tag(3);
  static constexpr Tag kString = bytes_tag(4);
  static constexpr Tag kTensor = bytes_tag(5);
  static constexpr Tag kGraph = bytes_tag(6);
  static constexpr Tag kFloats = fixed32_tag(7);
  static constexpr Tag kInts = varint_tag(8);
  static constexpr Tag kStrings = bytes_tag(9);
  static constexpr Tag kTensors = bytes_tag(10);
  static constexpr Tag kGraphs = bytes_tag(11);
  static constexpr Tag kDocString = bytes_tag(13);
  static constexpr Tag kType = varint_tag(20);
  static constexpr Tag kReference = bytes_tag(21);
  static constexpr Tag kSparseTensor = bytes_tag(22);
  static constexpr Tag kSparseTensors = bytes_tag(23);
};

/// TensorProto
struct TensorField {
  static constexpr Tag kDims = varint_tag(1);
  static constexpr Tag kDataType = varint_tag(2);
  static constexpr Tag kSegment = bytes_tag(3);
  static constexpr Tag kFloatData = fixed32_tag(4);
  static constexpr Tag kInt32Data = varint_tag(5);
  static constexpr Tag kStringData = bytes_tag(6);
  static constexpr Tag kInt64Data = varint_tag(7);
  static constexpr Tag kName = bytes_tag(8);
  static constexpr Tag kRawData = bytes_tag(9);
  static constexpr Tag kDoubleData = fixed64_tag(10);
  static constexpr Tag kUint64Data = varint_tag(11);
  static constexpr Tag kDocString = bytes_tag(12);
  static constexpr Tag kExternalData = bytes_tag(13);
  static constexpr Tag kDataLocation = varint_tag(14);
  static constexpr Tag kMetadata = bytes_tag(16);
};

/// SparseTensorProto
struct SparseField {
  static constexpr Tag kValues = bytes_tag(1);
  static constexpr Tag kIndices = bytes_tag(2);
};

/// ValueInfoProto
struct ValueField {
  static constexpr Tag kName = bytes_tag(1);
  static constexpr Tag kType = bytes_tag(2);
};

/// TypeProto
struct TypeField {
  static constexpr Tag kTensor = bytes_tag(1);
  static constexpr Tag kSequence = bytes_tag(4);
  static constexpr Tag kDenotation = bytes_tag(6);
  static constexpr Tag kOptional = bytes_tag(9);
};

/// TypeProto.Tensor
struct TensorTypeField {
  static constexpr Tag kElement = varint_tag(1);
  static constexpr Tag kShape = bytes_tag(2);
};

/// TypeProto.Sequence and TypeProto.Optional
struct ContainerField {
  static constexpr Tag kElement = bytes_tag(1);
};

/// TensorShapeProto
struct ShapeField {
  static constexpr Tag kDim = bytes_tag(1);
};

/// TensorShapeProto.Dimension
struct DimField {
  static constexpr Tag kValue = varint_tag(1);
  static constexpr Tag kParam = bytes_tag(2);
};

/// FunctionProto
struct FunctionField {
  static constexpr Tag kName = bytes_tag(1);
  static constexpr Tag kInput = bytes_tag(4);
  static constexpr Tag kOutput = bytes_tag(5);
  static constexpr Tag kNode = bytes_tag(7);
  static constexpr Tag kOpsetImport = bytes_tag(9);
  static constexpr Tag kDomain = bytes_tag(10);
  static constexpr Tag kAttributeDefault = bytes_tag(11);
  static constexpr Tag kValueInfo = bytes_tag(12);
  static constexpr Tag kOverload = bytes_tag(13);
};

/// TrainingInfoProto
struct TrainingField {
  static constexpr Tag kInitialization = bytes_tag(1);
  static constexpr Tag kAlgorithm = bytes_tag(2);
};

/// TensorAnnotation
struct QuantizationField {
  static constexpr Tag kSubject = bytes_tag(1);
  static constexpr Tag kParameter = bytes_tag(2);
};

/// StringStringEntryProto
struct EntryField {
  static constexpr Tag kKey = bytes_tag(1);
  static constexpr Tag kValue = bytes_tag(2);
};

/// AttributeProto.AttributeType, as far as the graph has a value for it.
enum class AttributeCode : std::uint8_t {
  // clang-format off
  undefined, real, integer, string, tensor, graph, reals, integers, strings, tensors, graphs, other,
  // clang-format on
};

/// Of subgraphs and function calls together. Protobuf's own parser stops at about a third of this.
inline constexpr int kDeepestNesting = 100;

/// Before this IR version, a model imports nothing and means opset 1.
inline constexpr std::int64_t kImportsSince = 3;

/// Before this IR version, every initializer is a constant and must also be listed as an input.
inline constexpr std::int64_t kUnlistedInitializersSince = 4;

/// ONNX's own operators have two spellings of their domain.
constexpr std::string_view canonical_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

}  // namespace regraft::onnx
