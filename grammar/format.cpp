#include "grammar/format.hpp"

#include <algorithm>

#include "grammar/compilation.hpp"
#include "grammar/parse.hpp"
#include "grammar/phrases.hpp"

namespace regraft::grammar {
namespace {

constexpr std::size_t kLineWidth = 120;
constexpr std::size_t kStep = 2;

/// Splits before each phrase that `begins` accepts.
template <class Begins>
std::vector<Phrases> split(Phrases phrases, const Begins& begins) {
  std::vector<Phrases> parts;
  std::size_t start = 0;
  for (std::size_t at = 1; at <= phrases.size(); ++at) {
    if (at < phrases.size() && !begins(phrases[at - 1], phrases[at])) continue;
    parts.push_back(phrases.subspan(start, at - start));
    start = at;
  }
  return parts;
}

Joint loosest_joint(Phrases phrases) {
  Joint loosest = Joint::none;
  for (const Phrase& phrase : phrases.subspan(1)) loosest = std::min(loosest, phrase.joint);
  return loosest;
}

/// What does not fit on a line is broken at its loosest joints, and failing those inside its brackets.
class LineBreaker {
 public:
  std::string file(Phrases phrases, const Token& end) {
    statements(phrases, end, 0, false);
    if (!text_.empty()) text_ += '\n';
    return std::move(text_);
  }

 private:
  void statements(Phrases phrases, const Token& close, std::size_t indent, bool in_rule) {
    bool is_first = true;
    bool after_block = false;
    for (const Phrases statement :
         split(phrases, [](const Phrase& last, const Phrase&) { return last.token->text == ";" || last.is_block; })) {
      const Token& first = *statement.front().token;
      const bool stands_apart = indent == 0 && statement.back().is_block;
      const bool has_gap = first.comments.empty() ? first.after_blank_line : first.comments.front().after_blank_line;
      if (!is_first && (has_gap || stands_apart || after_block)) blank_line();
      new_line(indent);
      comments(first, true);
      // A rule's `where` and `=>` line up under its pattern.
      write_statement(statement, indent, in_rule && is_first ? indent : indent + kStep);
      is_first = false;
      after_block = stands_apart;
    }
    if (close.comments.empty()) return;
    if (!is_first && close.comments.front().after_blank_line) blank_line();
    new_line(indent);
    comments(close, false);
  }

  void write_statement(Phrases statement, std::size_t indent, std::size_t hanging) {
    const Phrase& last = statement.back();
    if (!last.is_block || (indent > 0 && fits(statement))) return write(statement, indent, hanging);
    write(statement.first(statement.size() - 1), indent, hanging, 2);
    const bool is_short = indent > 0 && last.width < kNeverFits && column() + 1 + last.width <= kLineWidth;
    if (is_short || (last.inside.empty() && last.width < kNeverFits)) return flat(statement.last(1));
    token(*last.token, true);
    const std::size_t keyword = statement.front().token->text == "required" ? 2 : 1;
    statements(last.inside, *last.close, indent + kStep,
               statement.size() > keyword && statement[keyword].token->text == "rule");
    new_line(indent);
    word(*last.close, false);
  }

  /// `hanging` is the indent of further lines, and `reserved` the room needed for what follows.
  void write(Phrases phrases, std::size_t indent, std::size_t hanging, std::size_t reserved = 0) {
    if (fits(phrases, reserved)) return flat(phrases);
    const Joint loosest = loosest_joint(phrases);
    if (loosest == Joint::none) return open_brackets(phrases, indent);
    if (phrases.front().token->text == "where" && loosest == Joint::comma) {
      flat(phrases.first(1));
      new_line(indent + kStep);
      return write_parts(phrases.subspan(1), loosest, indent + kStep, indent + kStep);
    }
    write_parts(phrases, loosest, indent, hanging);
  }

  void write_parts(Phrases phrases, Joint joint, std::size_t indent, std::size_t hanging) {
    const std::vector<Phrases> parts =
        split(phrases, [&](const Phrase&, const Phrase& next) { return next.joint == joint; });
    // A list of bare names fills its lines. Anything richer gets a line for each part.
    const bool fills = joint == Joint::comma &&
                       std::all_of(parts.begin() + 1, parts.end() - 1, [](Phrases part) { return part.size() == 2; }) &&
                       parts.size() > 4;
    for (const Phrases& part : parts) {
      const bool is_first = &part == parts.data();
      const bool is_tail = joint == Joint::section && part.front().token->kind == Token::Class::word;
      const bool stays = (fills || is_tail) && part.front().token->comments.empty() && !needs_new_line_ && fits(part);
      if (!is_first && !stays) new_line(hanging);
      const std::size_t own = is_first ? indent : hanging;
      const bool is_body = !is_first && (joint == Joint::definition || joint == Joint::heading);
      write(part, own, is_body && loosest_joint(part) != Joint::choice ? own : own + kStep);
    }
  }

  void open_brackets(Phrases phrases, std::size_t indent, bool after_bracket = false) {
    const Phrase* widest = &*std::ranges::max_element(
        phrases, {}, [](const Phrase& phrase) { return phrase.inside.empty() ? 0 : phrase.width; });
    for (const Phrase& phrase : phrases) {
      if (phrase.close == nullptr || (phrase.width < kNeverFits && (&phrase != widest || phrase.inside.empty()))) {
        flat({&phrase, 1}, after_bracket);
        continue;
      }
      token(*phrase.token, phrase.space_before && !after_bracket);
      if (phrase.inside.size() == 1 && phrase.inside[0].close != nullptr && phrase.width < kNeverFits) {
        open_brackets(phrase.inside, indent, true);
        word(*phrase.close, false);
        continue;
      }
      new_line(indent + kStep);
      if (!phrase.inside.empty()) write(phrase.inside, indent + kStep, indent + kStep);
      if (!phrase.close->comments.empty()) new_line(indent + kStep);
      comments(*phrase.close, false);
      new_line(indent);
      word(*phrase.close, false);
    }
  }

  void flat(Phrases phrases, bool after_bracket = false) {
    for (const Phrase& phrase : phrases) {
      token(*phrase.token, phrase.space_before && !(after_bracket && &phrase == phrases.data()));
      if (phrase.close == nullptr) continue;
      flat(phrase.inside, !phrase.is_block);
      token(*phrase.close, phrase.is_block && !phrase.inside.empty());
    }
  }

  [[nodiscard]] std::size_t column() const {
    return at_line_start_ ? indent_ : character_count(std::string_view(text_).substr(text_.rfind('\n') + 1));
  }
  [[nodiscard]] bool fits(Phrases phrases, std::size_t reserved = 0) const {
    return column() + (at_line_start_ ? 0 : 1) + width_of(phrases) + reserved <= kLineWidth;
  }

  void token(const Token& next, bool space) {
    if (&next != commented_) comments(next, false);
    word(next, space);
  }

  void word(const Token& next, bool space) {
    if (needs_new_line_) new_line(indent_ + kStep);
    put(next.text, space);
    if (!next.remark.empty()) text_.append("  ").append(next.remark);
    needs_new_line_ = !next.remark.empty();
  }

  void comments(const Token& next, bool keeps_gaps) {
    commented_ = &next;
    for (const Token::Comment& comment : next.comments) {
      if (comment.after_blank_line && &comment != next.comments.data()) blank_line();
      new_line(indent_);
      put(comment.text, false);
      new_line(indent_);
    }
    if (keeps_gaps && !next.comments.empty() && next.after_blank_line) blank_line();
  }

  void put(std::string_view text, bool space) {
    if (at_line_start_) text_.append(text_.empty() ? 0 : line_breaks_, '\n').append(indent_, ' ');
    text_.append(space && !at_line_start_ ? " " : "").append(text);
    at_line_start_ = false;
    line_breaks_ = 1;
  }

  void new_line(std::size_t indent) {
    at_line_start_ = true;
    needs_new_line_ = false;
    indent_ = indent;
  }

  void blank_line() { line_breaks_ = 2; }

  std::string text_;
  std::size_t indent_ = 0;
  std::size_t line_breaks_ = 1;
  bool at_line_start_ = true;
  bool needs_new_line_ = false;  ///< The line ends in a comment.
  const Token* commented_ = nullptr;
};

}  // namespace

std::string format(std::string text, const std::string& path, bool colour) {
  Sources sources;
  Diagnostics diagnostics;
  const SourceFile& source = sources.add(path, std::move(text));
  parse(source, diagnostics);
  if (diagnostics.has_errors()) throw CompileError(diagnostics.render(sources, colour));
  const std::vector<Token> tokens = tokenize(source);
  return LineBreaker().file(nest(tokens), tokens.back());
}

}  // namespace regraft::grammar
