// A rule file: formats it, compiles it as the editor does, prints it as C++, and runs its tests.
#include "grammar/compilation.hpp"
#include "grammar/emit.hpp"
#include "grammar/format.hpp"
#include "tests/fuzz/target.hpp"
#include <regraft/engine/testing.hpp>
#include <regraft/rules/standard.hpp>

void regraft::fuzz::consume(std::string_view input) {
  static const engine::Rulebook kStandard = standard_rulebook();
  const std::string text(input);
  const auto compilation = kStandard.compile(std::array{grammar::Root{"fuzz.rules", text}}, {.find_symbols = true});
  const std::string diagnostics = compilation->diagnostics.render(compilation->sources, false);
  require(!compilation->diagnostics.has_errors() || !diagnostics.empty(), "an error has a message");

  const std::string formatted = grammar::format(text, "fuzz.rules");
  require(must([&] { return grammar::format(formatted, "fuzz.rules"); }) == formatted, "formatting is stable");

  compilation->require_success();
  emit_source(*compilation, "fuzzed", "fuzzed.cpp");
  engine::Rulebook book = standard_rulebook();
  const auto unit = book.add(compilation);
  run_tests(book, unit, unit);
}
