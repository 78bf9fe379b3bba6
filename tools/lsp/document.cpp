#include "tools/lsp/document.hpp"

#include <set>

#include "grammar/compilation.hpp"
#include "grammar/tokens.hpp"
#include "tools/tasks/rules.hpp"
#include <regraft/engine/testing.hpp>

namespace regraft::lsp {
namespace {

using grammar::Symbol;
using grammar::Token;

/// What a byte of UTF-8 adds to a length in UTF-16.
int code_units(unsigned char byte) { return byte >= 0xf0 ? 2 : (byte & 0xc0U) == 0x80 ? 0 : 1; }

/// The word before the innermost open parenthesis, or nothing.
std::string_view enclosing_callee(std::span<const Token> before) {
  int depth = 0;
  for (std::size_t at = before.size(); at-- > 1 && before[at].text != ";";) {
    const std::string_view text = before[at].text;
    depth += text == ")" || text == "]" ? 1 : text == "(" || text == "[" ? -1 : 0;
    if (depth < 0) return text == "(" ? before[at - 1].text : "";
  }
  return {};
}

/// The names in the statement so far, and in the head of its rule, that are neither called nor labels of arguments.
std::set<std::string_view> names_in_reach(std::span<const Token> before) {
  std::set<std::string_view> names;
  for (std::size_t at = before.size(); at-- > 1 && before[at].text != ";" && before[at].text != "rule";) {
    const Token& token = before[at];
    const std::string_view next = at + 1 < before.size() ? before[at + 1].text : "";
    const std::string_view previous = before[at - 1].text;
    const bool is_title =
        previous == "rule" || previous == "." || token.text == "test" || token.text == "fn" || token.text == "pattern";
    if (token.kind == Token::Class::word && !is_title && (next != "(" || previous == "$")) names.insert(token.text);
  }
  return names;
}

}  // namespace

Document::Document(const std::filesystem::path& path, std::string text, const grammar::SearchPath& search,
                   std::span<const std::string> plugins) {
  engine::Rulebook book = tasks::rulebook_with(plugins);
  compilation_ =
      book.compile(std::array{grammar::Root{path, std::move(text)}}, {.search = search, .find_symbols = true});
  diagnostics_ = compilation_->diagnostics.sorted();
  const grammar::SourceFile& own = *module().source;
  const grammar::Span top{own.base, own.base};
  for (grammar::Diagnostic& diagnostic : diagnostics_) {
    if (compilation_->sources.locate(diagnostic.span).file == &own) continue;
    diagnostic = {diagnostic.severity, top, "in an imported file: " + diagnostic.message, {}, {}, {diagnostic}};
  }
  if (compilation_->diagnostics.has_errors() || compilation_->program.tests.empty()) return;
  try {
    const auto unit = book.add(compilation_);
    std::ranges::move(run_tests(book, unit, unit).failures, std::back_inserter(diagnostics_));
  } catch (const Error& error) {
    diagnostics_.push_back({grammar::Severity::warning, top, std::string("the tests were not run: ") + error.what()});
  }
}

std::uint32_t Document::offset_of(Position position) const {
  const grammar::SourceFile& file = *module().source;
  const auto line = static_cast<std::size_t>(std::max(position.line, 0));
  std::size_t at = line < file.line_starts.size() ? file.line_starts[line] : file.text.size();
  for (int units = 0; at < file.text.size() && file.text[at] != '\n'; ++at) {
    units += code_units(file.text[at]);
    if (units > position.character) break;
  }
  return file.base + at;
}

Position Document::position_of(std::uint32_t offset) const {
  const grammar::Location place = compilation_->sources.locate({offset, offset});
  Position position{place.line - 1};
  for (const char byte : place.line_text.substr(0, place.line_offset)) position.character += code_units(byte);
  return position;
}

std::vector<Symbol> Document::completions(std::uint32_t offset) const {
  const std::vector<Token> tokens = tokenize(*module().source);
  // The word being typed is not yet part of the context.
  const auto is_before = [&](const Token& token) {
    return token.span.end < offset || (token.span.end == offset && token.kind == Token::Class::symbol);
  };
  const std::span<const Token> before(tokens.begin(), std::ranges::partition_point(tokens, is_before));
  const std::string_view previous = before.empty() ? "" : before.back().text;
  const std::string_view callee = previous == "(" || previous == "," ? enclosing_callee(before) : "";

  std::vector<Symbol> found;
  std::set<std::string_view> taken;
  for (const Symbol& symbol : compilation_->symbols.visible) {
    const bool is_op = symbol.role == Symbol::Role::op;
    if (is_op && symbol.name == callee) found.insert(found.begin(), symbol.attributes.begin(), symbol.attributes.end());
    for (const Symbol& attribute : symbol.attributes) taken.insert(attribute.name);
    const bool fits = previous != "." || symbol.role == Symbol::Role::function ||
                      (is_op && before.size() > 1 &&
                       symbol.signature.starts_with("op " + std::string(before[before.size() - 2].text) + "."));
    if (fits) found.push_back(symbol);
  }
  if (previous == ".") return found;
  for (const std::string_view name : names_in_reach(before)) {
    const bool is_label = taken.contains(name) && std::ranges::all_of(before, [&](const Token& token) {
                            return token.text != name || (&token)[1].text == ":";
                          });
    if (name != "_" && !is_label && !ir::element_type_named(name))
      found.push_back({Symbol::Role::binding, std::string(name)});
  }
  for (int number = 1; number < ir::kElementTypeCount; ++number)
    found.push_back({Symbol::Role::binding, std::string(ir::name(ir::element_type_numbered(number))), "dtype"});
  return found;
}

}  // namespace regraft::lsp
