#include "grammar/phrases.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace regraft::grammar {
namespace {

using Class = Token::Class;

bool is_any(const Token& token, std::initializer_list<std::string_view> spellings) {
  return std::ranges::count(spellings, token.text) > 0;
}

/// Reads the phrases between one pair of brackets.
class PhraseReader {
 public:
  PhraseReader(const Token*& next, bool holds_statements) : next_(next), holds_statements_(holds_statements) {}

  std::vector<Phrase> read() {
    while (next_->kind != Class::end && !is_any(*next_, {")", "]", "}"})) {
      Phrase phrase{next_++};
      join(phrase);
      phrase.width = character_count(phrase.token->text);
      if (is_any(*phrase.token, {"(", "[", "{"})) read_inside(phrase);
      phrases_.push_back(std::move(phrase));
      const Phrase& last = phrases_.back();
      if (last.token->text == ";" || last.is_block) statement_ = {phrases_.size()};
    }
    return std::move(phrases_);
  }

 private:
  struct Statement {
    std::size_t start = 0;
    int open_conditions = 0;
    bool has_definition = false;
    bool in_comprehension = false;
  };

  void read_inside(Phrase& phrase) {
    // Braces around operators hold nothing but names, and a call follows them.
    const Token* end = next_;
    while (end->kind == Class::word || is_any(*end, {"|", "."})) ++end;
    phrase.is_block = phrase.token->text == "{" && (end == next_ || end->text != "}");
    phrase.inside = PhraseReader(next_, phrase.is_block).read();
    phrase.close = next_++;
    const bool is_padded = phrase.is_block && !phrase.inside.empty();
    const bool has_comment = !phrase.token->remark.empty() || !phrase.close->comments.empty() ||
                             (!phrase.inside.empty() && (!phrase.inside.front().token->comments.empty() ||
                                                         !phrase.inside.back().last_token().remark.empty()));
    phrase.width = has_comment ? kNeverFits : std::min(kNeverFits, width_of(phrase.inside) + (is_padded ? 4 : 2));
  }

  [[nodiscard]] std::size_t position() const { return phrases_.size() - statement_.start; }
  [[nodiscard]] bool begins_with(std::string_view word) const {
    return holds_statements_ && position() > 0 && phrases_[statement_.start].token->text == word;
  }

  /// A word that follows a whole expression cannot be a name, so it is a keyword.
  void join(Phrase& phrase) {
    const Token& token = *phrase.token;
    const bool after_operand = after_operand_;
    const bool is_label =
        token.kind == Class::reserved && (next_->text == ":" || (next_->text == "?" && next_[1].text == ":") ||
                                          (position() > 0 && phrases_.back().token->text == "."));
    const bool is_keyword =
        token.kind == Class::word &&
        ((after_operand && is_any(token, {"with", "sharing", "by", "priority", "unchanged", "around"}) &&
          (position() > 2 || !holds_statements_ || !follows_declaring_word())) ||
         (position() == 0 && holds_statements_ && token.text == "test"));
    const bool is_postfix =
        token.text == "..." || (token.text == "?" && is_any(*next_, {",", ")", "]", ":", "=", ";"}));
    const bool is_prefix = is_any(token, {"!", "~", "$", "."}) || (token.text == ".." && next_->kind == Class::word) ||
                           (token.text == "-" && !after_operand);
    const bool is_else = token.text == ":" && statement_.open_conditions > 0;
    if (token.text == "?" && !is_postfix) ++statement_.open_conditions;
    if (is_else) --statement_.open_conditions;

    const bool is_tight = is_postfix || is_any(token, {",", ";", "."}) || (token.text == ":" && !is_else) ||
                          (after_operand && is_any(token, {"(", "["}));
    phrase.space_before = !is_tight && !after_prefix_;
    if (!is_postfix && !is_prefix && !is_label) phrase.joint = joint_of(token, is_keyword, is_else);
    statement_.in_comprehension |= token.text == "for" && !is_label;
    if (position() > 0 && phrases_.back().token->text == "," && !statement_.in_comprehension)
      phrase.joint = Joint::comma;
    if (begins_with("test") && position() == 2) phrase.joint = Joint::heading;
    if (position() > 0 && phrases_.back().token->text == "=" &&
        (begins_with("fn") || begins_with("fact") || begins_with("pattern") || begins_with("into") ||
         begins_with("back")) &&
        !std::exchange(statement_.has_definition, true))
      phrase.joint = Joint::definition;

    // A test's inputs, and an operator's version, stand apart from the parentheses that follow.
    const bool ends_heading = (begins_with("test") && position() == 1) ||
                              (begins_with("op") && position() == 3 && token.kind == Class::literal);
    after_operand_ =
        !ends_heading && !is_keyword &&
        (token.kind == Class::word || token.kind == Class::literal || is_label || is_any(token, {"(", "[", "{"}));
    after_prefix_ = is_prefix;
  }

  [[nodiscard]] bool follows_declaring_word() const {
    return is_any(*phrases_.back().token, {"rule", "fn", "fact", "pattern", "op", "dialect", "placement", "partition"});
  }

  static Joint joint_of(const Token& token, bool is_keyword, bool is_else) {
    if (is_any(token, {"where", "=>"}) || (is_keyword && is_any(token, {"with", "unchanged"}))) return Joint::section;
    if (is_any(token, {"for", "if"}) || (is_keyword && is_any(token, {"sharing", "by", "around"})))
      return Joint::clause;
    if (token.text == "?" || is_else) return Joint::choice;
    if (is_any(token, {"|", "||"})) return Joint::alternative;
    if (token.text == "&&") return Joint::conjunction;
    return is_any(token, {"+", "-", "==", "!="}) ? Joint::sum : Joint::none;
  }

  const Token*& next_;
  bool holds_statements_;
  std::vector<Phrase> phrases_;
  Statement statement_;
  bool after_operand_ = false;
  bool after_prefix_ = false;
};

}  // namespace

std::vector<Phrase> nest(std::span<const Token> tokens) {
  const Token* next = tokens.data();
  return PhraseReader(next, true).read();
}

std::size_t width_of(Phrases phrases) {
  std::size_t width = 0;
  for (std::size_t at = 0; at < phrases.size() && width < kNeverFits; ++at) {
    const Phrase& phrase = phrases[at];
    if (at > 0 && (!phrase.token->comments.empty() || !phrases[at - 1].last_token().remark.empty())) return kNeverFits;
    width += phrase.width + (at > 0 && phrase.space_before ? 1 : 0);
  }
  return std::min(width, kNeverFits);
}

}  // namespace regraft::grammar
