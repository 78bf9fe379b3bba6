// Files and folders that are written whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace regraft {

/// Written out of sight beside `path`, which `commit` replaces in one step. Without that, nothing is left.
/// A symbolic link is replaced, and its target left alone. A device, a pipe or a link to an open
/// descriptor is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  /// The companion of `main`. Unless it exists already, it gets the same permissions.
  OutputFile(std::filesystem::path path, const OutputFile& main);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Whether it is a device or a pipe. Ask before `commit`.
  [[nodiscard]] bool is_stream() const { return draft_.empty(); }
  /// If it replaces `source`, of which there may be no other copy, it reaches the disk first, with its companion.
  void sync_if_it_is(const std::filesystem::path& source);
  /// Unbuffered.
  void write(std::string_view bytes);
  /// Not for a device or a pipe.
  void write_at(std::uint64_t offset, std::string_view bytes);
  void commit();
  /// Commits this and a file in the same folder. Whenever the process ends, both are old or both are new.
  void commit_with(OutputFile& companion);

 private:
  /// Closes the draft, and gives it its name.
  void finish();

  std::filesystem::path path_;
  std::filesystem::path draft_;  ///< Empty when there is nothing to move or remove.
  int descriptor_ = -1;
  bool is_unnamed_ = false;
  bool is_new_ = false;
  bool syncs_ = false;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// The same for a folder: fill `draft()`, then `commit`.
class OutputFolder {
 public:
  /// A folder that is already there will be replaced with all that it holds, so it must be empty or hold a file
  /// called `marker`, which shows that it is an earlier output.
  OutputFolder(const std::filesystem::path& path, std::string_view marker);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
};

}  // namespace regraft
