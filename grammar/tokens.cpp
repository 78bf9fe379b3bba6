#include "grammar/tokens.hpp"

#include <algorithm>
#include <cctype>

#include "grammar/parser.hpp"

namespace regraft::grammar {
namespace {

using Symbol = Parser::symbol_kind;

Token::Class classify(Parser::symbol_kind_type symbol, std::string_view text) {
  if (symbol == Symbol::S_YYEOF) return Token::Class::end;
  if (symbol == Symbol::S_INTEGER || symbol == Symbol::S_REAL || symbol == Symbol::S_STRING)
    return Token::Class::literal;
  if (symbol >= Symbol::S_CONST && symbol <= Symbol::S_WHERE) return Token::Class::reserved;
  return std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_' ? Token::Class::word
                                                                                  : Token::Class::symbol;
}

/// Only white space and comments lie between two tokens.
void read_gap(std::string_view gap, Token* before, Token& after) {
  int line_breaks = 0;
  for (std::size_t at = 0; at < gap.size(); ++at) {
    line_breaks += gap[at] == '\n' ? 1 : 0;
    if (gap[at] != '/') continue;
    const std::string_view line = gap.substr(at, gap.find('\n', at) - at);
    const std::string_view comment = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (line_breaks == 0 && before != nullptr) {
      before->remark = comment;
    } else {
      after.comments.push_back({comment, line_breaks > 1});
    }
    at += line.size() - 1;
    line_breaks = 0;
  }
  after.after_blank_line = line_breaks > 1;
}

}  // namespace

std::vector<Token> tokenize(const SourceFile& source) {
  Diagnostics ignored;
  ParseState state{source, ignored};
  const std::string_view text = source.text;
  std::vector<Token> tokens;
  for (std::size_t end = 0; tokens.empty() || tokens.back().kind != Token::Class::end;) {
    const Parser::symbol_type symbol = yylex(state);
    const std::size_t begin = symbol.location.begin - source.base;
    Token token{.text = text.substr(begin, symbol.location.end - symbol.location.begin), .span = symbol.location};
    token.kind = classify(symbol.kind(), token.text);
    read_gap(text.substr(end, begin - end), tokens.empty() ? nullptr : &tokens.back(), token);
    end = begin + token.text.size();
    tokens.push_back(std::move(token));
  }
  return tokens;
}

}  // namespace regraft::grammar
