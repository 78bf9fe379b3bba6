// ONNX models and tensors, in and out.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <regraft/dialects/onnx/envelope.hpp>
#include <regraft/ir/graph.hpp>
#include <regraft/support/mapped_file.hpp>

namespace regraft::onnx {

/// Rewrite the graph freely. To write one that was not read from ONNX, leave the envelope empty.
struct Model {
  ir::Graph graph;
  Envelope envelope;
};

struct ReadOptions {
  /// Puts the body of a local function in the place of each call. Otherwise a call is an unknown operator.
  bool inline_functions = false;
  FileAccess access = FileAccess::shared;  ///< To the file and its external data.
  /// Takes a name in the inputs for one size wherever it stands, and believes the sizes that unknown operators' results
  /// are declared with. Runtimes check neither.
  bool trust_shapes = false;
};

/// Reads a binary model, or the text form if the name ends in `.onnxtxt`, and infers its types. By default weights stay
/// in their files, which must not be changed in place while a tensor lives. Throws an `Error` that names the file.
Model read_model(const std::filesystem::path& path, std::shared_ptr<const ir::Dialects> dialects,
                 const ReadOptions& options = {});
/// The same from the bytes of a binary model, which cannot have external data.
Model parse_model(std::string bytes, std::shared_ptr<const ir::Dialects> dialects, const ReadOptions& options = {});
/// The same without a copy, from bytes that `owner` keeps alive.
Model parse_model(std::string_view bytes, std::shared_ptr<const void> owner,
                  std::shared_ptr<const ir::Dialects> dialects, const ReadOptions& options);
/// The same from the text form.
Model parse_model_text(std::string_view text, std::shared_ptr<const ir::Dialects> dialects,
                       const ReadOptions& options = {});

/// Writes a binary model whole or not at all. Weights go to a file beside it if they were read from external data or
/// pass 2 GB. No existing data file is changed, so `path` may be the one that was read. Gives the graph's
/// operators the names that they have in the file, and returns how many Identity nodes the file has beyond them.
std::size_t write_model(Model& model, const std::filesystem::path& path);
/// The bytes of a binary model with its weights inside.
std::string serialize_model(Model& model);
/// The same into the memory that `allocate` gives for their number.
void serialize_model(Model& model, const std::function<char*(std::size_t)>& allocate);

struct NamedTensor {
  std::string name;
  ir::Tensor tensor;
};

/// A `.pb` file of ONNX's test-data layout, which holds one TensorProto.
NamedTensor read_tensor(const std::filesystem::path& path);
void write_tensor(const NamedTensor& named, const std::filesystem::path& path);

}  // namespace regraft::onnx
