// The zip archive of a model's weights, read and written through libzip.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

struct zip;
struct zip_source;

namespace regraft::pnnx {

class ArchiveReader {
 public:
  /// The bytes must outlive it. Throws unless they are a zip archive.
  explicit ArchiveReader(std::string_view bytes);

  /// An entry's bytes where they lie, once their checksum has been checked. A name that the archive has several times
  /// gives each in turn, as pnnx writes such files at its lower optimisation levels.
  std::span<const std::byte> take(const std::string& name);

 private:
  struct Namesakes {
    std::vector<std::uint64_t> entries;
    std::size_t taken = 0;
  };

  std::span<const std::byte> locate(std::uint64_t entry, const std::string& name);

  std::string_view bytes_;
  std::shared_ptr<zip> archive_;
  zip_source* source_ = nullptr;  ///< The archive owns it.
  std::unordered_map<std::string_view, Namesakes> names_;
  std::vector<char> buffer_;
};

struct Entry {
  std::string name;
  std::span<const std::byte> bytes;
};

/// Takes bytes for an offset that is at most the size so far.
using Sink = std::function<void(std::uint64_t offset, std::string_view bytes)>;

/// Stores the entries as pnnx's reader needs them: uncompressed, with their sizes in the local headers.
void write_archive(std::span<const Entry> entries, const Sink& sink);

}  // namespace regraft::pnnx
