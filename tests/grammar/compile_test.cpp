#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <random>
#include <sstream>

#include "grammar/compilation.hpp"
#include "grammar/emit.hpp"

using namespace regraft::grammar;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr std::string_view kDialect =
    "dialect tiny {\n  op Add(a: T, b: T) -> (y: T) { pure; commutative; }\n  op Neg(x: T, pattern: int = 0, in: int = "
    "0) -> (y: T) { pure; }\n}\n";

std::shared_ptr<const Compilation> compiled(std::string_view text) {
  return compile(std::array{Root{"test.rules", std::string(text)}}, {});
}

std::string messages(std::string_view rules) {
  const auto compilation = compiled(std::string(kDialect).append(rules));
  return compilation->diagnostics.render(compilation->sources, false);
}

std::string repeated(std::string_view part, int count) {
  std::string text;
  for (int at = 0; at < count; ++at) text += part;
  return text;
}

}  // namespace

TEST_CASE("a file reads the same however it was saved") {
  const std::string clean = std::string(kDialect) + "/// Größe.\nexact rule r {\n  Neg(Neg(x)) => x;\n}\n";
  std::string saved = "\xef\xbb\xbf";
  for (const char byte : clean.substr(0, clean.size() - 1))
    saved += byte == '\n' ? (saved.ends_with('.') ? "\r" : "\r\n") : std::string(1, byte == ' ' ? '\t' : byte);
  const auto compilation = compiled(saved);
  REQUIRE_FALSE(compilation->diagnostics.has_errors());
  CHECK(dump(compilation->modules[0].file) == dump(compiled(clean)->modules[0].file));
  CHECK(compilation->catalog.rules[0].doc == "Größe.");
  CHECK(compilation->catalog.rules[0].line == 6);
}

TEST_CASE("keywords can name attributes") {
  CHECK(messages("exact rule rule { Neg(op, pattern: 1, in: 2) => op; }").empty());
}

TEST_CASE("colour is used only on request") {
  const auto compilation = compiled("oops");
  CHECK_THAT(compilation->diagnostics.render(compilation->sources, true), ContainsSubstring("\x1b["));
  CHECK_THAT(compilation->diagnostics.render(compilation->sources, false), !ContainsSubstring("\x1b["));
}

TEST_CASE("input past the limits is refused") {
  CHECK_THAT(messages("exact rule r { " + repeated("Neg(", 100000) + "x" + repeated(")", 100000) + " => x; }"),
             ContainsSubstring("nested more than 200 deep"));
  std::string doubling = "pattern p0(x) = Neg(x);\n";
  for (int level = 1; level < 40; ++level)
    doubling += fmt::format("pattern p{0}(x) = Add(p{1}(x), p{1}(x));\n", level, level - 1);
  CHECK_THAT(messages(doubling), ContainsSubstring("at most 1000 times"));
}

TEST_CASE("a plan grows in step with the alternatives in a rule") {
  const auto size = [](int layers) {
    const auto compilation =
        compiled(fmt::format("{}pattern maybe(p) = Neg(p) | p;\nexact rule r {{ Add({}x{}, x) => x; }}", kDialect,
                             repeated("maybe(", layers), repeated(")", layers)));
    compilation->require_success();
    return dump(compilation->program.rules[0], compilation->program).size();
  };
  CHECK(size(40) < 3 * size(20));
}

TEST_CASE("a damaged file gives diagnostics or C++, never a crash") {
  std::ostringstream original;
  original << std::ifstream(REGRAFT_SOURCE_DIR "/tests/engine/toy.rules").rdbuf();
  const std::string text = original.str();
  REQUIRE_FALSE(compiled(text)->diagnostics.has_errors());
  std::vector<std::string> words(1);
  for (const unsigned char byte : text) {
    if (std::isalnum(byte) == 0 ||
        (!words.back().empty() && std::isalnum(static_cast<unsigned char>(words.back().back())) == 0))
      words.emplace_back();
    words.back() += static_cast<char>(byte);
  }
  std::mt19937 random(1);
  for (int trial = 0; trial < 1500; ++trial) {
    std::vector<std::string> damaged = words;
    damaged[random() % words.size()] = words[random() % words.size()];
    std::string joined;
    for (const std::string& word : damaged) joined += word;
    // An editor has the checker go on after a syntax error.
    const auto compilation = compile(std::array{Root{"test.rules", joined}}, {.find_symbols = true});
    CAPTURE(joined);
    REQUIRE_FALSE((compilation->diagnostics.has_errors() ? compilation->diagnostics.render(compilation->sources, false)
                                                         : emit_source(*compilation, "rules", "out.cpp"))
                      .empty());
  }
}
