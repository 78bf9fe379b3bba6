// Rule files, and places in them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::grammar {

/// A range of bytes. The files of a compilation lie end to end in one range of offsets, so a span names its file too.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct SourceFile {
  std::string path;
  std::string text;
  std::uint32_t base = 0;
  std::vector<std::uint32_t> line_starts;
};

struct Location {
  const SourceFile* file = nullptr;
  int line = 0;
  int column = 0;               ///< In characters, from 1.
  std::string_view line_text;   ///< Without its line ending.
  std::size_t line_offset = 0;  ///< In bytes, within `line_text`.
};

/// The number of characters in UTF-8 text.
int character_count(std::string_view text);

class Sources {
 public:
  /// Drops a byte-order mark, and makes every line end in a line feed. Throws on a file past the size limit.
  const SourceFile& add(std::string path, std::string text);

  [[nodiscard]] Location locate(Span span) const;
  [[nodiscard]] std::string_view text(Span span) const;

 private:
  [[nodiscard]] const SourceFile& file_of(Span span) const;

  std::deque<SourceFile> files_;
  std::uint32_t next_base_ = 0;
};

}  // namespace regraft::grammar
