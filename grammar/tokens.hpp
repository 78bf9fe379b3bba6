// A file as tokens with their comments, for the tools that must work on its text.
#pragma once

#include <string_view>
#include <vector>

#include <regraft/grammar/source.hpp>

namespace regraft::grammar {

struct Token {
  enum class Class : std::uint8_t { word, reserved, literal, symbol, end };

  struct Comment {
    std::string_view text;
    bool after_blank_line = false;
  };

  Class kind = Class::end;
  std::string_view text;
  Span span;
  std::vector<Comment> comments;  ///< On lines of their own, before it.
  std::string_view remark;        ///< The comment that ends its line.
  bool after_blank_line = false;
};

/// The last is always the end of the file. What the lexer refuses comes through as a symbol.
std::vector<Token> tokenize(const SourceFile& source);

}  // namespace regraft::grammar
