#include "dialects/onnx/file/external_data.hpp"

#include <algorithm>
#include <charconv>

#include "dialects/onnx/file/fields.hpp"
#include "support/file_contents.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

namespace fs = std::filesystem;

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// A Hugging Face cache holds `models--NAME/snapshots/REVISION/…` as links into `models--NAME/blobs`, whose entries
/// may in turn be links into the `blobs` that all its repositories share.
bool is_cached_blob(const fs::path& file, fs::path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    const fs::path repository = folder.parent_path();
    if (folder.filename() == "snapshots" && repository.filename().string().find("--") != std::string::npos) {
      std::error_code ignored;
      const fs::path store = repository.parent_path() / "blobs";
      return is_within(file, repository / "blobs") ||
             (is_within(file, store) && fs::exists(store / ".huggingface-shared-blobs", ignored));
    }
  }
  return false;
}

fs::path resolve(const fs::path& folder, std::string_view location) {
  if (location.empty() || location.find('\0') != std::string_view::npos) throw Error("its external data has no file");
  std::error_code fault;
  const fs::path home = fs::canonical(folder.empty() ? "." : folder, fault);
  if (!fault && is_within((home / location).lexically_normal(), home)) {
    fs::path file = fs::canonical(home / location, fault);
    if (!fault && (is_within(file, home) || is_cached_blob(file, home))) return file;
  }
  if (fault) throw Error("cannot read its external data {}: {}", (folder / location).string(), fault.message());
  throw Error("its external data {} is outside the model's folder", location);
}

std::size_t parse_size(std::string_view key, std::string_view text) {
  std::size_t value = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), value);
  if (fault != std::errc{} || end != text.end()) throw Error("the {} of its external data is `{}`", key, text);
  return value;
}

}  // namespace

SharedBytes ExternalReader::read(std::string_view tensor, std::size_t size) {
  if (!folder_) throw Error("it has external data, so the model must be read from a file");
  std::string_view location;
  std::size_t offset = 0;
  std::size_t length = 0;
  for_each_field(tensor, [&](const Field& field) {
    if (field.tag != TensorField::kExternalData) return;
    const std::string_view key = find_field(field.bytes(), EntryField::kKey).bytes();
    const std::string_view value = find_field(field.bytes(), EntryField::kValue).bytes();
    if (key == "location") location = value;
    if (key == "offset") offset = parse_size(key, value);
    if (key == "length") length = parse_size(key, value);
  });
  if (length != 0 && length != size) throw Error("it needs {} bytes, but its external data has {}", size, length);

  std::shared_ptr<const MappedFile>& file = files_[location];
  if (!file) file = std::make_shared<const MappedFile>(resolve(*folder_, location), access_);
  const std::string_view bytes = file->bytes();
  if (offset > bytes.size() || size > bytes.size() - offset) {
    refuse_lfs_pointer(bytes, "its external data " + std::string(location));
    throw Error("its external data {} is too short: {} bytes, where {} are needed from offset {}", location,
                bytes.size(), size, offset);
  }
  return {bytes.substr(offset, size), file};
}

std::vector<fs::path> ExternalReader::paths() const {
  std::vector<fs::path> found;
  found.reserve(files_.size());
  for (const auto& [location, file] : files_) found.push_back(folder_.value_or("") / location);
  return found;
}

void ExternalWriter::add(Piece piece, Encoder& tensor) {
  // Large tensors start on a page, so that a runtime can map them; small ones on a cache line.
  static constexpr std::array<char, 4096> kPadding{};
  const std::size_t alignment = piece.size() >= 16 * kPadding.size() ? kPadding.size() : 64;
  const std::size_t padding = (alignment - (size_ % alignment)) % alignment;
  const void* source = piece.deferred != nullptr ? static_cast<const void*>(piece.deferred) : piece.bytes.data();
  const auto [place, is_new] = offsets_.try_emplace({source, piece.size()}, size_ + padding);
  if (is_new) {
    pieces_.push_back({{kPadding.data(), padding}});
    pieces_.push_back(piece);
    size_ += padding + piece.size();
  }
  const auto add_entry = [&](std::string_view key, std::string_view value) {
    Encoder entry;
    entry.add(EntryField::kKey, key);
    entry.add(EntryField::kValue, value);
    tensor.add(TensorField::kExternalData, entry);
  };
  add_entry("location", location_);
  add_entry("offset", std::to_string(place->second));
  add_entry("length", std::to_string(piece.size()));
  tensor.add(TensorField::kDataLocation, 1);
}

bool ExternalWriter::is_stored_in(const fs::path& path) const {
  std::error_code ignored;
  if (!fs::is_regular_file(fs::symlink_status(path, ignored)) || fs::file_size(path, ignored) != size_) return false;
  const MappedFile file(path);
  std::string_view rest = file.bytes();
  bool is_same = true;
  for_each_piece(pieces_, [&](std::string_view bytes) {
    is_same = is_same && rest.starts_with(bytes);
    if (is_same) rest.remove_prefix(bytes.size());
  });
  return is_same;
}

}  // namespace regraft::onnx
