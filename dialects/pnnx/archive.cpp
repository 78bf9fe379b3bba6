#include "dialects/pnnx/archive.hpp"

#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <exception>

#include "support/shared_library.hpp"
#include <regraft/support/error.hpp>

namespace regraft::pnnx {
namespace {

/// Linking libzip would load OpenSSL and four compression libraries at every start, which takes longer than optimising
/// a small model. So its functions are bound when the first archive is opened.
struct Libzip {
  template <class Function>
  Function* bind(const char* symbol) const {
    Function* function = nullptr;
    library.bind(function, symbol);
    return function;
  }

  SharedLibrary library = SharedLibrary::resident(REGRAFT_LIBZIP);
  // NOLINTNEXTLINE(*-macro-usage, *-macro-parentheses): one name gives the member, its type and the symbol
#define REGRAFT_BIND(name) decltype(&zip_##name) name = bind<decltype(zip_##name)>("zip_" #name)
  REGRAFT_BIND(close);
  REGRAFT_BIND(discard);
  REGRAFT_BIND(error_fini);
  REGRAFT_BIND(error_strerror);
  REGRAFT_BIND(error_to_data);
  REGRAFT_BIND(fclose);
  REGRAFT_BIND(file_add);
  REGRAFT_BIND(file_set_dostime);
  REGRAFT_BIND(file_strerror);
  REGRAFT_BIND(fopen_index);
  REGRAFT_BIND(fread);
  REGRAFT_BIND(get_name);
  REGRAFT_BIND(get_num_entries);
  REGRAFT_BIND(open_from_source);
  REGRAFT_BIND(set_archive_flag);
  REGRAFT_BIND(set_file_compression);
  REGRAFT_BIND(source_buffer);
  REGRAFT_BIND(source_buffer_create);
  REGRAFT_BIND(source_free);
  REGRAFT_BIND(source_function_create);
  REGRAFT_BIND(source_seek_compute_offset);
  REGRAFT_BIND(source_tell);
  REGRAFT_BIND(stat_index);
  REGRAFT_BIND(strerror);
#undef REGRAFT_BIND
};

const Libzip& libzip() {
  static const Libzip kLibzip;
  return kLibzip;
}

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

/// Takes over the source.
Archive open(zip_source_t* source, int flags) {
  if (source == nullptr) throw std::bad_alloc();
  zip_error_t error{};
  if (zip_t* archive = libzip().open_from_source(source, flags, &error)) return {archive, libzip().discard};
  const std::string reason = libzip().error_strerror(&error);
  libzip().error_fini(&error);
  libzip().source_free(source);
  throw Error("it cannot be opened as a zip archive: {}", reason);
}

/// An empty file for libzip to write to. It gathers the many small writes, most of which revise the latest header.
class ArchiveSink {
 public:
  explicit ArchiveSink(const Sink& sink) : sink_(sink) {}

  static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) noexcept {
    auto& target = *static_cast<ArchiveSink*>(self);
    try {
      return target.serve(data, size, command);
    } catch (...) {
      target.failure_ = std::current_exception();
      target.error_ = {.zip_err = ZIP_ER_WRITE, .sys_err = EIO};
      return -1;
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  zip_int64_t serve(void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_ERROR: return libzip().error_to_data(&error_, data, size);
      case ZIP_SOURCE_WRITE: put({static_cast<const char*>(data), size}); return static_cast<zip_int64_t>(size);
      case ZIP_SOURCE_TELL_WRITE: return static_cast<zip_int64_t>(position_);
      case ZIP_SOURCE_SEEK_WRITE: {
        const zip_int64_t offset = libzip().source_seek_compute_offset(position_, end_, data, size, &error_);
        if (offset < 0) return -1;
        position_ = offset;
        return 0;
      }
      case ZIP_SOURCE_COMMIT_WRITE: flush(); return 0;
      default: return 0;
    }
  }

  void put(std::string_view bytes) {
    constexpr std::size_t kMostPending = 1 << 18;
    if (position_ < start_ || position_ > start_ + pending_.size() || pending_.size() >= kMostPending) flush();
    pending_.replace(position_ - start_, bytes.size(), bytes);
    position_ += bytes.size();
    end_ = std::max(end_, position_);
  }

  void flush() {
    sink_(start_, pending_);
    pending_.clear();
    start_ = position_;
  }

  const Sink& sink_;
  std::string pending_;
  std::uint64_t start_ = 0;  ///< Of what is pending.
  std::uint64_t position_ = 0;
  std::uint64_t end_ = 0;
  zip_error_t error_{};
  std::exception_ptr failure_;
};

bool add(zip_t* archive, const Entry& entry) {
  // 1 January 1980, so that the same model gives the same bytes.
  constexpr zip_uint16_t kDate = 0x21;
  zip_source_t* source = libzip().source_buffer(archive, entry.bytes.data(), entry.bytes.size(), 0);
  const zip_int64_t index = source != nullptr ? libzip().file_add(archive, entry.name.c_str(), source, 0) : -1;
  if (index < 0) libzip().source_free(source);
  return index >= 0 && libzip().set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
         libzip().file_set_dostime(archive, index, 0, kDate, 0) == 0;
}

}  // namespace

ArchiveReader::ArchiveReader(std::string_view bytes) : bytes_(bytes), buffer_(1 << 16) {
  if (bytes.empty()) throw Error("the file is empty");
  source_ = libzip().source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  archive_ = open(source_, ZIP_RDONLY);
  for (zip_int64_t entry = 0, count = libzip().get_num_entries(archive_.get(), 0); entry < count; ++entry) {
    if (const char* name = libzip().get_name(archive_.get(), entry, ZIP_FL_ENC_RAW))
      names_[name].entries.push_back(entry);
  }
}

std::span<const std::byte> ArchiveReader::take(const std::string& name) {
  const auto found = names_.find(name);
  if (found == names_.end()) throw Error("it has no entry `{}`", name);
  auto& [entries, taken] = found->second;
  return locate(entries[std::min(taken++, entries.size() - 1)], name);
}

// libzip does not say where an entry starts, but its source shows where the first read ended.
std::span<const std::byte> ArchiveReader::locate(std::uint64_t entry, const std::string& name) {
  zip_stat_t stat{};
  if (libzip().stat_index(archive_.get(), entry, 0, &stat) != 0 || stat.comp_method != ZIP_CM_STORE)
    throw Error("`{}` is compressed, which pnnx does not allow; store it as it is, as `zip -0` does", name);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(libzip().fopen_index(archive_.get(), entry, 0),
                                                                libzip().fclose);
  if (file == nullptr) throw Error("`{}` cannot be read: {}", name, libzip().strerror(archive_.get()));
  std::string_view contents;
  std::size_t size = 0;
  while (const zip_int64_t count = libzip().fread(file.get(), buffer_.data(), buffer_.size())) {
    if (count < 0) throw Error("`{}` is damaged: {}", name, libzip().file_strerror(file.get()));
    if (size == 0) {
      contents = bytes_.substr(std::min<std::size_t>(libzip().source_tell(source_) - count, bytes_.size()));
      if (!contents.starts_with(std::string_view(buffer_.data(), count))) throw Error("`{}` cannot be located", name);
    }
    size += count;
  }
  return std::as_bytes(std::span(contents.substr(0, size)));
}

void write_archive(std::span<const Entry> entries, const Sink& sink) {
  ArchiveSink target(sink);
  Archive archive =
      open(libzip().source_function_create(ArchiveSink::serve, &target, nullptr), ZIP_CREATE | ZIP_TRUNCATE);
  libzip().set_archive_flag(archive.get(), ZIP_AFL_CREATE_OR_KEEP_FILE_FOR_EMPTY_ARCHIVE, 1);
  for (const Entry& entry : entries) {
    if (!add(archive.get(), entry))
      throw Error("`{}` cannot be stored: {}", entry.name, libzip().strerror(archive.get()));
  }
  if (libzip().close(archive.get()) != 0) {
    target.rethrow_failure();
    throw Error("the weights cannot be stored: {}", libzip().strerror(archive.get()));
  }
  std::ignore = archive.release();  // Closing has freed it.
}

}  // namespace regraft::pnnx
