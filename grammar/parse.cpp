#include "grammar/parse.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "grammar/parser.hpp"

namespace regraft::grammar {
namespace {

using Symbol = Parser::symbol_kind;
using Symbols = std::vector<Parser::symbol_kind_type>;

std::string spell(Parser::symbol_kind_type symbol) {
  const std::string name = Parser::symbol_name(symbol);
  return name.starts_with('\'') ? fmt::format("`{}`", name[1]) : name;
}

/// What could have come next, leaving out the many tokens that would only continue an expression.
std::string summarise(const Symbols& expected) {
  const auto has = [&](Parser::symbol_kind_type symbol) { return std::ranges::count(expected, symbol) > 0; };
  if (has(Symbol::S_REAL)) return "an expression";
  if (has(Symbol::S_NAME)) return "a name";
  if (has(Symbol::S_USE)) return "a declaration";
  std::vector<std::string> names;
  for (const auto symbol : expected) {
    std::string name = spell(symbol);
    constexpr std::string_view kContinuations =
        "`@` `?` `||` `&&` a comparison `in` `|` `is` `+` `-` `*` `/` `%` `(` `[` `.` `...`";
    if (!has(Symbol::S_AND) || kContinuations.find(name) == std::string_view::npos) names.push_back(std::move(name));
  }
  if (names.size() < 2) return fmt::format("{}", fmt::join(names, ""));
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace

syntax::Node ParseState::node(syntax::Form form, Span span, std::string text, syntax::Nodes children) {
  constexpr int kMostNesting = 200;
  int height = 0;
  for (const syntax::Node& child : children) height = std::max(height, child.height);
  if (height >= kMostNesting) throw Parser::syntax_error(span, fmt::format("nested more than {} deep", kMostNesting));
  return {form, span, std::move(text), std::move(children), height + 1};
}

void Parser::error(const location_type& loc, const std::string& msg) { state.diagnostics.error(loc, "{}", msg); }

void Parser::report_syntax_error(const context& yyctx) const {
  Symbols expected(YYNTOKENS);
  expected.resize(yyctx.expected_tokens(expected.data(), YYNTOKENS));
  const std::string_view text = state.source.text;
  const auto between = [&](std::uint32_t begin, std::uint32_t end) {
    return text.substr(begin - state.source.base, end - begin);
  };
  Span span = yyctx.location();
  const bool at_end = yyctx.token() == Symbol::S_YYEOF;
  const std::string found = at_end ? spell(yyctx.token()) : fmt::format("`{}`", between(span.begin, span.end));
  const std::string wanted = summarise(expected);
  // What is missing at the end of a line is best shown there, not on the next one.
  const std::uint32_t previous_end = state.token_before_last.end;
  const bool on_later_line = between(previous_end, span.begin).find('\n') != std::string_view::npos;
  if (at_end || (on_later_line && wanted.find("`;`") != std::string::npos)) span = {previous_end, previous_end};
  state.diagnostics.error(span, "expected {}, found {}", wanted, found);
}

syntax::File parse(const SourceFile& source, Diagnostics& diagnostics) {
  ParseState state{source, diagnostics};
  Parser(state).parse();
  return std::move(state.file);
}

}  // namespace regraft::grammar
