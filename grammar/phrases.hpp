// Tokens nested by their brackets, each marked with how it joins the one before. The formatter lays these out.
#pragma once

#include <span>

#include "grammar/tokens.hpp"

namespace regraft::grammar {

/// Where a line may break, loosest first.
enum class Joint : std::uint8_t {
  definition,
  section,
  heading,
  comma,
  clause,
  choice,
  alternative,
  conjunction,
  sum,
  none
};

struct Phrase {
  const Token* token = nullptr;
  bool space_before = false;
  Joint joint = Joint::none;
  // These are for an opening bracket.
  const Token* close = nullptr;
  bool is_block = false;
  std::vector<Phrase> inside;

  /// With all inside it on one line. `kNeverFits` if a comment is in the way.
  std::size_t width = 0;

  [[nodiscard]] const Token& last_token() const { return close != nullptr ? *close : *token; }
};

using Phrases = std::span<const Phrase>;

inline constexpr std::size_t kNeverFits = 1000;

/// The tokens must be those of a file that parses.
std::vector<Phrase> nest(std::span<const Token> tokens);

/// Comments before the first token and after the last do not count.
std::size_t width_of(Phrases phrases);

}  // namespace regraft::grammar
