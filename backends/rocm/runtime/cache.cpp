#include <regraft/backends/rocm/cache.hpp>

#include <algorithm>
#include <optional>
#include <vector>

#include "backends/rocm/runtime/bytes.hpp"
#include "backends/rocm/runtime/compiler.hpp"
#include "backends/rocm/runtime/environment.hpp"
#include "support/output_file.hpp"
#include <regraft/support/error.hpp>
#include <regraft/support/mapped_file.hpp>

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".regraft-code";

fs::path entry_in(const fs::path& folder, const std::string& name) { return folder / (name + std::string(kExtension)); }

/// The time of an entry is that of its last use, by a finer clock than the file system's.
void touch(const fs::path& path) {
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

std::optional<std::string> read_entry(const fs::path& path, const std::string& key) try {
  const MappedFile file(path);
  const std::string_view code = file.bytes().substr(std::min(key.size(), file.bytes().size()));
  return file.bytes().starts_with(digest(key + digest(code))) ? std::optional(std::string(code)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

bool write_entry(const fs::path& path, const std::string& key, const std::string& code) try {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  write_file(path, digest(key + digest(code)) + code);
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

std::optional<std::string> Cache::find(const std::string& key) const {
  const std::string name = digest(key);
  std::optional<std::string> contents = read_entry(entry_in(folder, name), name);
  if (contents) touch(entry_in(folder, name));
  return contents;
}

void Cache::keep(const std::string& key, const std::string& contents) const {
  const std::string name = digest(key);
  if (!write_entry(entry_in(folder, name), name, contents)) return;
  touch(entry_in(folder, name));
  evict(folder, most_bytes);
}

std::string Cache::compile(const Compiler& compiler, const std::string& source) const {
  const std::string key = compiler.identity + '\n' + source;
  if (std::optional<std::string> code = find(key)) return *std::move(code);
  std::string code = compiler.compile(source);
  keep(key, code);
  return code;
}

}  // namespace regraft::rocm
