// TensorProto to and from `ir::Tensor`.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "dialects/onnx/file/external_data.hpp"
#include "dialects/onnx/file/wire.hpp"
#include <regraft/ir/tensor.hpp>

namespace regraft::onnx {

struct DecodedTensor {
  std::string_view name;
  ir::Tensor tensor;
  bool has_other_fields = false;
};

/// The messages that can hold a tensor, at any depth.
enum class Holder : std::uint8_t { tensor, sparse_tensor, attribute, node, graph, function, training };

/// Decodes the tensors of one file.
class TensorDecoder {
 public:
  /// `source` keeps the messages alive. External data is looked for in `folder`.
  TensorDecoder(std::shared_ptr<const void> source, std::optional<std::filesystem::path> folder,
                FileAccess access = FileAccess::shared)
      : source_(std::move(source)), external_(std::move(folder), access) {}

  /// The result is a view of the message or of its external data, unless the elements are held as varints.
  DecodedTensor decode(std::string_view message);
  /// A copy of a message that is carried through, with any external data inside it so that it can be moved.
  std::string embed(std::string_view message, Holder holder, int depth = 0);

  [[nodiscard]] std::vector<std::filesystem::path> data_files() const { return external_.paths(); }

 private:
  std::shared_ptr<const void> source_;
  ExternalReader external_;
};

/// Refers to the tensor's bytes, and gives them to `external` if there is one and they are many. The doc string and
/// metadata are those of the TensorProto `original`.
Encoder encode_tensor(const ir::Tensor& tensor, std::string_view name, ExternalWriter* external = nullptr,
                      std::string_view original = {});

}  // namespace regraft::onnx
