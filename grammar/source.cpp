#include <regraft/grammar/source.hpp>

#include <algorithm>

#include <regraft/support/error.hpp>

namespace regraft::grammar {

int character_count(std::string_view text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; };
  return static_cast<int>(std::ranges::count_if(text, starts_character));
}

const SourceFile& Sources::add(std::string path, std::string text) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20U;
  if (next_base_ + text.size() > kMostBytes) throw Error("{}: rule files may total at most 64 MB", path);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  SourceFile& file = files_.emplace_back(SourceFile{std::move(path), std::move(text), next_base_, {0}});
  for (auto at = file.text.find('\n'); at != std::string::npos; at = file.text.find('\n', at + 1)) {
    file.line_starts.push_back(at + 1);
  }
  next_base_ += file.text.size() + 1;
  return file;
}

const SourceFile& Sources::file_of(Span span) const {
  return *std::prev(std::ranges::upper_bound(files_, span.begin, {}, &SourceFile::base));
}

Location Sources::locate(Span span) const {
  const SourceFile& file = file_of(span);
  const std::uint32_t offset = span.begin - file.base;
  const auto next_line = std::ranges::upper_bound(file.line_starts, offset);
  const std::uint32_t start = *std::prev(next_line);
  const std::size_t end = next_line != file.line_starts.end() ? *next_line - 1 : file.text.size();
  const std::string_view line = std::string_view(file.text).substr(start, end - start);
  const std::size_t within = std::min<std::size_t>(offset - start, line.size());
  return {&file, static_cast<int>(next_line - file.line_starts.begin()), character_count(line.substr(0, within)) + 1,
          line, within};
}

std::string_view Sources::text(Span span) const {
  const SourceFile& file = file_of(span);
  return std::string_view(file.text).substr(span.begin - file.base, span.end - span.begin);
}

}  // namespace regraft::grammar
