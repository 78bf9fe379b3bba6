#include "support/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <random>
#include <utility>

#include <regraft/support/error.hpp>

namespace regraft {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, int cause = errno) {
  throw Error("cannot write {}: {}", path.string(), std::generic_category().message(cause));
}

fs::path draft_beside(const fs::path& path) {
  // Making one asks the processor what it is, which is slow in a virtual machine.
  thread_local std::random_device random;
  return path.parent_path() / (".regraft-" + std::to_string(random()) + std::to_string(random()));
}

constexpr const char* kDescriptors = "/proc/self/fd/";

/// A file without a name leaves nothing behind if the process is killed. Not every file system has them.
int open_unnamed(const fs::path& folder) {
  if (access(kDescriptors, X_OK) != 0) return -1;
  return open(folder.empty() ? "." : folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, DEFFILEMODE);
}

/// Such as /dev/stdout, which may lead to a regular file but must never be replaced.
bool names_descriptor(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, ignored); ++links) {
    const fs::path folder = fs::canonical(fs::absolute(path, ignored).parent_path(), ignored);
    if (folder == "/dev" || folder.native().starts_with("/proc/")) return true;
    path = folder / fs::read_symlink(path, ignored);
  }
  return false;
}

/// Makes the renames in the file's folder last. Not every file system can, and they are done in any case.
void sync_folder_of(const fs::path& path) {
  const int folder =
      open(path.has_parent_path() ? path.parent_path().c_str() : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

struct Renaming {
  fs::path path;
  fs::path draft;
};

/// New weights beside an old graph would load without complaint and compute something else, and the weights' name is
/// fixed by the graph's. No system call replaces two files. So both first become links through `now`, which one rename
/// then turns from the folder of their old contents to that of their new. False if the file system has no links.
bool prepare_hub(const fs::path& hub, const std::array<Renaming, 2>& changes) {
  try {
    fs::create_directories(hub / "old");
    fs::create_directory(hub / "new");
    fs::create_symlink("old", hub / "now");
    fs::create_symlink("new", hub / "next");
    for (std::size_t at = 0; at < changes.size(); ++at) {
      const auto& [path, draft] = changes.at(at);
      const std::string name = std::to_string(at);
      if (fs::is_symlink(path)) {
        fs::create_symlink(fs::weakly_canonical(fs::absolute(path)), hub / "old" / name);
      } else if (fs::exists(path)) {
        fs::create_hard_link(path, hub / "old" / name);
      }
      fs::create_hard_link(draft, hub / "new" / name);
      fs::create_symlink(hub.filename() / "now" / name, hub / ("link" + name));
    }
    return true;
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    fs::remove_all(hub, ignored);
    if (error.code() == std::errc::no_space_on_device) fail(changes.back().path, ENOSPC);
    return false;
  }
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists && (!S_ISREG(old.st_mode) || names_descriptor(path_))) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    draft_ = draft_beside(path_);
    descriptor_ = open_unnamed(draft_.parent_path());
    is_unnamed_ = descriptor_ >= 0;
    if (!is_unnamed_) descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (exists && descriptor_ >= 0) fchmod(descriptor_, old.st_mode & ACCESSPERMS);
  }
  if (descriptor_ < 0) fail(path_);
  is_new_ = !exists;
}

OutputFile::OutputFile(fs::path path, const OutputFile& main) : OutputFile(std::move(path)) {
  struct stat given{};
  if (is_new_ && !main.is_stream() && fstat(main.descriptor_, &given) == 0)
    fchmod(descriptor_, given.st_mode & ACCESSPERMS);
}

void OutputFile::sync_if_it_is(const fs::path& source) {
  std::error_code ignored;
  syncs_ = !is_stream() && fs::equivalent(path_, source, ignored);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(path_);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail(path_);
  write(bytes);
}

void OutputFile::finish() {
  if (descriptor_ < 0) return;
  if (syncs_ && fsync(descriptor_) != 0 && errno != EINVAL) fail(path_);
  const std::string self = kDescriptors + std::to_string(descriptor_);
  if (is_unnamed_ && linkat(AT_FDCWD, self.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(path_);
  if (close(std::exchange(descriptor_, -1)) != 0) fail(path_);
}

void OutputFile::commit() {
  finish();
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail(path_);
  draft_.clear();
  if (syncs_) sync_folder_of(path_);
}

void OutputFile::commit_with(OutputFile& companion) {
  if (companion.is_stream()) fail(companion.path_, ESPIPE);
  companion.syncs_ = syncs_;
  finish();
  companion.finish();
  std::error_code fault;
  if (fs::is_directory(path_, fault)) fail(path_, EISDIR);
  const bool had_one = fs::exists(companion.path_, fault);
  const fs::path hub = draft_beside(path_);
  const bool has_hub =
      had_one && !is_stream() && prepare_hub(hub, {{{companion.path_, companion.draft_}, {path_, draft_}}});
  if (has_hub) {
    fs::rename(hub / "link0", companion.path_, fault);
    if (!fault) fs::rename(hub / "link1", path_, fault);
    if (!fault) fs::rename(hub / "next", hub / "now", fault);
    if (fault) fail(path_, fault.value());
  }
  companion.commit();
  try {
    commit();
  } catch (const Error&) {
    if (!had_one) fs::remove(companion.path_, fault);
    throw;
  }
  if (has_hub) fs::remove_all(hub, fault);
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

OutputFolder::OutputFolder(const fs::path& path, std::string_view marker) {
  try {
    path_ = fs::weakly_canonical(fs::absolute(path));
    if (!path_.has_filename()) path_ = path_.parent_path();
    if (fs::exists(path_) && !(fs::is_directory(path_) && (fs::is_empty(path_) || fs::exists(path_ / marker)))) {
      throw Error("cannot write {}: it exists, and is neither an empty folder nor an earlier output", path.string());
    }
    draft_ = draft_beside(path_);
    fs::create_directories(draft_);
  } catch (const fs::filesystem_error& error) {
    fail(path, error.code().value());
  }
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(draft_, ignored);
}

void OutputFolder::commit() {
  if (std::rename(draft_.c_str(), path_.c_str()) == 0) return;
  if (renameat2(AT_FDCWD, draft_.c_str(), AT_FDCWD, path_.c_str(), RENAME_EXCHANGE) == 0) return;
  if (errno != EINVAL) fail(path_);
  // Network file systems cannot exchange two folders.
  const fs::path old = draft_beside(path_);
  if (std::rename(path_.c_str(), old.c_str()) != 0 || std::rename(draft_.c_str(), path_.c_str()) != 0) fail(path_);
  draft_ = old;
}

}  // namespace regraft
