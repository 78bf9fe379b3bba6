// The lexer: tokens and doc comments from UTF-8 text.
#include <string_view>

#include "grammar/parser.hpp"

namespace regraft::grammar {
namespace {

using Token = Parser::token;

Span span_of(const ParseState& state, const char* start) {
  const auto offset = [&](const char* at) { return state.source.base + static_cast<std::uint32_t>(at - state.source.text.data()); };
  return {offset(start), offset(state.cursor)};
}

std::string unescape(ParseState& state, std::string_view quoted, Span span) {
  constexpr std::string_view kEscapes = "\\\"nt";
  constexpr std::string_view kMeanings = "\\\"\n\t";
  std::string text;
  for (std::uint32_t at = 1; at + 1 < quoted.size(); ++at) {
    if (quoted[at] != '\\') {
      text += quoted[at];
    } else if (const std::size_t known = kEscapes.find(quoted[++at]); known != std::string_view::npos) {
      text += kMeanings[known];
    } else {
      state.diagnostics.error({span.begin + at - 1, span.begin + at + 1}, R"(unknown escape; there are \\, \", \n and \t)");
    }
  }
  return text;
}

void append_comment(std::string& doc, std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("/ \t"), line.size()));
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  doc.append(doc.empty() ? "" : " ").append(line);
}

}  // namespace

Parser::symbol_type yylex(ParseState& state) {
  const char*& cursor = state.cursor;
  const char* const limit = state.source.text.data() + state.source.text.size();
  const bool at_top = cursor == state.source.text.data();
  std::string doc;
  for (;;) {
    const char* const start = cursor;
    const char* marker = nullptr;
    const auto text = [&] { return std::string_view(start, cursor - start); };
    const auto finish = [&] {
      state.token_before_last = std::exchange(state.last_token, span_of(state, start));
      if (!doc.empty()) state.docs[state.last_token.begin] = std::move(doc);
      return state.last_token;
    };
    const auto plain = [&](int token) { return Parser::symbol_type(token, finish()); };
    const auto spelled = [&](int token) { return Parser::symbol_type(token, std::string(text()), finish()); };
    const auto refuse = [&](std::string_view message) {
      state.diagnostics.error(span_of(state, start), "{}", message);
      return Parser::make_YYerror(finish());
    };
    /*!re2c
      re2c:define:YYCTYPE = "unsigned char";
      re2c:define:YYCURSOR = cursor;
      re2c:define:YYMARKER = marker;
      re2c:define:YYLIMIT = limit;
      re2c:yyfill:enable = 0;
      re2c:eof = 0;

      digits = [0-9]+;
      exponent = [eE] [+-]? digits;
      word = [a-zA-Z_] [a-zA-Z0-9_]*;
      quoted = ["] ([^"\\\n] | [\\] [^\n])*;

      $                 { return plain(Token::YYEOF); }
      [ \t\n]+          { continue; }
      "\xc2\xa0"        { continue; }
      "///" [^\n]*      { append_comment(doc, text()); continue; }
      "//" [^\n]*       { if (at_top) append_comment(state.file.doc, text()); continue; }

      "const"           { return plain(Token::CONST); }
      "each"            { return plain(Token::EACH); }
      "for"             { return plain(Token::FOR); }
      "if"              { return plain(Token::IF); }
      "in"              { return plain(Token::IN); }
      "is"              { return plain(Token::IS); }
      "let"             { return plain(Token::LET); }
      "sole"            { return plain(Token::SOLE); }
      "where"           { return plain(Token::WHERE); }

      "around"          { return spelled(Token::AROUND); }
      "as"              { return spelled(Token::AS); }
      "before"          { return spelled(Token::BEFORE); }
      "builtin"         { return spelled(Token::BUILTIN); }
      "by"              { return spelled(Token::BY); }
      "dialect"         { return spelled(Token::DIALECT); }
      "exact"           { return spelled(Token::EXACT); }
      "extend"          { return spelled(Token::EXTEND); }
      "extern"          { return spelled(Token::EXTERN); }
      "fact"            { return spelled(Token::FACT); }
      "fn"              { return spelled(Token::FN); }
      "fragile"         { return spelled(Token::FRAGILE); }
      "lossy"           { return spelled(Token::LOSSY); }
      "op"              { return spelled(Token::OP); }
      "partition"       { return spelled(Token::PARTITION); }
      "pattern"         { return spelled(Token::PATTERN); }
      "pipeline"        { return spelled(Token::PIPELINE); }
      "placement"       { return spelled(Token::PLACEMENT); }
      "priority"        { return spelled(Token::PRIORITY); }
      "required"        { return spelled(Token::REQUIRED); }
      "rounding"        { return spelled(Token::ROUNDING); }
      "rule"            { return spelled(Token::RULE); }
      "set"             { return spelled(Token::SET); }
      "sharing"         { return spelled(Token::SHARING); }
      "since"           { return spelled(Token::SINCE); }
      "target"          { return spelled(Token::TARGET); }
      "test"            { return spelled(Token::TEST); }
      "trait"           { return spelled(Token::TRAIT); }
      "unchanged"       { return spelled(Token::UNCHANGED); }
      "use"             { return spelled(Token::USE); }
      "with"            { return spelled(Token::WITH); }

      word              { return spelled(Token::NAME); }
      digits            { return spelled(Token::INTEGER); }
      digits ("." digits exponent? | exponent) { return spelled(Token::REAL); }
      quoted ["]        { const Span span = finish(); return Parser::make_STRING(unescape(state, text(), span), span); }
      quoted            { return refuse("this string has no closing quote"); }

      "=>"              { return plain(Token::BECOMES); }
      "->"              { return plain(Token::GIVES); }
      "..."             { return plain(Token::SPREAD); }
      ".."              { return plain(Token::REST); }
      "&&"              { return plain(Token::AND); }
      "||"              { return plain(Token::OR); }
      "==" | "!=" | "<" | "<=" | ">" | ">=" { return spelled(Token::COMPARISON); }
      [-+*/%!~?:;,.=@$|(){}[\]] { return plain(*start); }

      "\xff\xfe" | "\xfe\xff" {
        auto token = refuse("this file is UTF-16; save it as UTF-8");
        cursor = limit;
        return token;
      }
      "#" [^\n]* | "/*" [^\n]* { return refuse("a comment starts with `//`"); }
      [\x80-\xff]+      { return refuse("only comments and strings may hold characters outside ASCII"); }
      *                 { return refuse("unexpected character"); }
    */
  }
}

}  // namespace regraft::grammar
