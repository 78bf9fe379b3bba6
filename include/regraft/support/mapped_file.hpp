// A file's bytes, mapped into memory for reading.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace regraft {

enum class FileAccess : std::uint8_t {
  shared,  ///< The bytes stay as they were if the file is later replaced or removed, but not if it is changed in place.
  copied,  ///< They are all read at once, and nothing that happens to the file matters.
};

class MappedFile {
 public:
  /// Throws, naming the path, unless it is a regular file that can be read.
  explicit MappedFile(const std::filesystem::path& path, FileAccess access = FileAccess::shared);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(memory_), size_}; }

 private:
  void* memory_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace regraft
