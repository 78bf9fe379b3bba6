// What the lexer and the parser share while they read one file.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "grammar/syntax.hpp"
#include <regraft/grammar/diagnostics.hpp>

namespace regraft::grammar {

struct ParseState {
  const SourceFile& source;
  Diagnostics& diagnostics;
  const char* cursor = source.text.data();
  Span last_token{source.base, source.base};
  Span token_before_last = last_token;
  std::map<std::uint32_t, std::string> docs;  ///< By the offset of the token that follows.
  syntax::File file;

  syntax::Item item(Span whole, syntax::Name name) { return {std::move(name), std::move(docs[whole.begin])}; }

  /// Refuses a tree too deep for the stages that recurse on it.
  syntax::Node node(syntax::Form form, Span span, std::string text = {}, syntax::Nodes children = {});

  template <class... Children>
  syntax::Node node(syntax::Form form, Span span, std::string text, syntax::Node first, Children... others) {
    syntax::Nodes children;
    children.reserve(1 + sizeof...(others));
    children.push_back(std::move(first));
    (children.push_back(std::move(others)), ...);
    return node(form, span, std::move(text), std::move(children));
  }
};

}  // namespace regraft::grammar
