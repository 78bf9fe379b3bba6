// Weights that live in files beside a model.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/onnx/file/wire.hpp"
#include <regraft/support/mapped_file.hpp>

namespace regraft::onnx {

/// Bytes, and what keeps them alive.
struct SharedBytes {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

class ExternalReader {
 public:
  /// Without a folder, external data is refused.
  ExternalReader(std::optional<std::filesystem::path> folder, FileAccess access)
      : folder_(std::move(folder)), access_(access) {}

  /// The `size` bytes that a TensorProto refers to.
  SharedBytes read(std::string_view tensor, std::size_t size);
  /// Those that have been read from.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

 private:
  std::optional<std::filesystem::path> folder_;
  FileAccess access_;
  std::map<std::string_view, std::shared_ptr<const MappedFile>> files_;
};

/// Lays out one data file.
class ExternalWriter {
 public:
  explicit ExternalWriter(std::string location) : location_(std::move(location)) {}

  /// Gives the piece a place in the file, and adds the fields that refer to it to a TensorProto.
  void add(Piece piece, Encoder& tensor);

  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  /// Whether this is a regular file with just these contents.
  [[nodiscard]] bool is_stored_in(const std::filesystem::path& path) const;

 private:
  std::string location_;
  std::vector<Piece> pieces_;
  std::map<std::pair<const void*, std::size_t>, std::size_t> offsets_;
  std::size_t size_ = 0;
};

}  // namespace regraft::onnx
