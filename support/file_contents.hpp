// What every file format asks of the bytes that it is given.
#pragma once

#include <string_view>

#include <regraft/support/error.hpp>

namespace regraft {

/// Throws if they are what a repository holds in the place of a large file that was not fetched.
inline void refuse_lfs_pointer(std::string_view bytes, std::string_view subject = "it") {
  if (bytes.starts_with("version https://git-lfs"))
    throw Error("{} is a Git LFS pointer; `git lfs pull` fetches the real file", subject);
}

/// Without a byte order mark. Throws on zero bytes, which binary files and UTF-16 have.
inline std::string_view as_utf8(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.find('\0') != std::string_view::npos) throw Error("it is not UTF-8 text: it has zero bytes");
  return bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

}  // namespace regraft
