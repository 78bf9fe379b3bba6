// All of a model that the graph does not hold, kept as encoded so that it can be written back.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/ids.hpp>

namespace regraft::onnx {

/// An encoded message for some of a graph's ids, and an empty one for the rest.
template <class Id>
class SideTable {
 public:
  std::string_view operator[](Id id) const { return ir::index(id) < messages_.size() ? messages_[ir::index(id)] : ""; }
  void set(Id id, std::string_view message) {
    if (ir::index(id) >= messages_.size()) messages_.resize(ir::index(id) + 1);
    messages_[ir::index(id)] = message;
  }
  /// One more than the highest id that was set.
  [[nodiscard]] std::uint32_t limit() const { return messages_.size(); }

 private:
  std::vector<std::string_view> messages_;
};

/// A TensorAnnotation. It holds as long as its subject keeps its name, and needs constants that nothing else reads.
struct QuantizationNote {
  std::string_view message;
  ir::OperandId subject = ir::OperandId::none;
  std::vector<ir::OperandId> parameters;
};

struct GraphEnvelope {
  std::string other_fields;               ///< Name, doc string, metadata, and those that we do not know.
  std::vector<std::string_view> outputs;  ///< A ValueInfoProto each.
  std::vector<QuantizationNote> quantization;
};

struct Envelope {
  std::shared_ptr<const void> source;  ///< Keeps the views alive.
  std::int64_t ir_version = 0;         ///< 0 stands for the oldest that has the graph's operator set.
  std::vector<std::string> domains;    ///< Of the imports, in order. Their versions are the graph's.
  std::string other_fields;            ///< Producer, doc string, metadata, training, and those that we do not know.
  std::vector<std::string> functions;  ///< A FunctionProto each.
  bool external_data = false;          ///< Whether weights are written to a file of their own.
  std::string data_name;               ///< Of that file, beside the model. By default it takes one that is free.
  bool declares_values = false;        ///< Whether the inferred type of every inner value is written.
  bool restates_outputs = false;       ///< Whether an output's declaration gives way to sizes that inference has fixed.
  bool has_new_shapes = false;         ///< Whether inputs were given other shapes, so that declared ones may be false.
  bool has_training = false;
  std::filesystem::path path;                            ///< Of the file that was read, if one was.
  std::vector<std::filesystem::path> data_files;         ///< Those that the model was last read from or written with.
  std::vector<std::filesystem::path> source_data_files;  ///< Those of the file at `path`.
  std::uint32_t operand_limit = 0;                       ///< Values from this id on were made by rewriting.

  std::map<ir::RegionId, GraphEnvelope> graphs;
  std::map<ir::OperandId, ir::RegionId> inner_constants;  ///< Those that were read in a subgraph.
  SideTable<ir::OperatorId> nodes;                        ///< The NodeProto, where it has more than the graph holds.
  SideTable<ir::OperandId> tensors;                       ///< The same for an initializer's TensorProto.
  SideTable<ir::OperandId> declarations;                  ///< The ValueInfoProto of an input or an inner value.
  std::map<ir::OperandId, std::string> sparse_values;     ///< The SparseTensorProto of a sparse initializer.
};

}  // namespace regraft::onnx
