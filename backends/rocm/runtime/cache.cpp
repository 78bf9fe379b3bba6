#include "backends/rocm/runtime/cache.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "backends/rocm/runtime/bytes.hpp"
#include "backends/rocm/runtime/environment.hpp"
#include "ir/error.hpp"
#include "ir/mapped_file.hpp"
#include "ir/output_file.hpp"

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".regraft-code";

std::optional<std::string> read_entry(const fs::path& path, const std::string& key) try {
  const ir::MappedFile file(path);
  const std::string_view code = file.bytes().substr(std::min(key.size(), file.bytes().size()));
  return file.bytes().starts_with(digest(key + digest(code))) ? std::optional(std::string(code)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

bool write_entry(const fs::path& path, const std::string& key, const std::string& code) try {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  ir::write_file(path, digest(key + digest(code)) + code);
  return true;
} catch (const Error&) {
  return false;
}

/// Another process may be removing the same entries, so no failure matters.
void evict(const fs::path& folder, std::uintmax_t most_bytes) {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; file != end; file.increment(error)) {
    if (file->path().extension() != kExtension) continue;
    Entry entry{file->last_write_time(error), file->file_size(error), file->path()};
    if (!error) entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  for (std::uintmax_t total = 0; const Entry& entry : entries) {
    total += entry.bytes;
    if (total > most_bytes) fs::remove(entry.path, error);
  }
}

}  // namespace

fs::path default_cache_folder() {
  const std::string user = environment("XDG_CACHE_HOME", environment("HOME", ".") + "/.cache");
  return environment("REGRAFT_CACHE", user + "/regraft/kernels");
}

std::string Cache::compile(const Compiler& compiler, const std::string& source) const {
  const std::string key = digest(compiler.identity + '\n' + source);
  const fs::path path = folder / (key + std::string(kExtension));
  std::optional<std::string> code = read_entry(path, key);
  const bool is_new = !code;
  if (is_new) code = compiler.compile(source);
  const bool has_grown = is_new && write_entry(path, key, *code);
  // The time of an entry is that of its last use, by a finer clock than the file system's.
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  if (has_grown) evict(folder, most_bytes);
  return *std::move(code);
}

}  // namespace regraft::rocm
