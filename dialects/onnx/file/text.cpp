#include "dialects/onnx/file/text.hpp"

#include <strings.h>

#include <algorithm>

#include "dialects/onnx/file/fields.hpp"
#include "dialects/onnx/file/library/call.hpp"
#include "support/file_contents.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

/// The parser recurses on brackets without a limit. Those of a node or a type add a few to those of subgraphs.
void limit_nesting(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else if (letter == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (letter == '{' || letter == '(') {
      if (++depth > 2 * kDeepestNesting) throw Error("subgraphs are nested more than {} deep", kDeepestNesting);
    } else if (letter == '}' || letter == ')') {
      depth = std::max(depth - 1, 0);
    }
  }
}

}  // namespace

bool names_text_form(const std::filesystem::path& path) {
  return strcasecmp(path.extension().c_str(), ".onnxtxt") == 0;
}

std::string text_to_binary(std::string_view text) {
  text = as_utf8(text);
  limit_nesting(text);
  std::string lines(text);
  std::erase(lines, '\r');
  return library::parse_text(lines);
}

}  // namespace regraft::onnx
