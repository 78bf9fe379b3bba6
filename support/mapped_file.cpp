#include <regraft/support/mapped_file.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include <regraft/support/error.hpp>

namespace regraft {

namespace {

/// Like `mmap`, it returns `MAP_FAILED` and sets `errno`.
void* copy_of(int descriptor, std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return memory;
  madvise(memory, size, MADV_HUGEPAGE);
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = read(descriptor, static_cast<char*>(memory) + done, size - done);
    if (count > 0) {
      done += count;
    } else if (count == 0 || errno != EINTR) {
      const int fault = count == 0 ? ENODATA : errno;
      munmap(memory, size);
      errno = fault;
      return MAP_FAILED;
    }
  }
  return memory;
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path, FileAccess access) {
  // Without O_NONBLOCK, opening a pipe waits for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  std::string fault;
  if (descriptor < 0 || fstat(descriptor, &status) != 0) {
    fault = std::generic_category().message(errno);
  } else if (!S_ISREG(status.st_mode)) {
    fault = S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file";
  } else if (status.st_size > 0) {
    size_ = status.st_size;
    memory_ = access == FileAccess::copied ? copy_of(descriptor, size_)
                                           : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (memory_ == MAP_FAILED) fault = std::generic_category().message(errno);
  }
  if (descriptor >= 0) close(descriptor);
  if (!fault.empty()) throw Error("cannot read {}: {}", path.string(), fault);
}

MappedFile::~MappedFile() {
  if (memory_ != nullptr) munmap(memory_, size_);
}

}  // namespace regraft
