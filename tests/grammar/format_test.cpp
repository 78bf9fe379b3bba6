#include "grammar/format.hpp"

#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <random>

#include "grammar/modules.hpp"
#include "grammar/parse.hpp"
#include "grammar/tokens.hpp"

using namespace regraft::grammar;

namespace {

std::string formatted(const std::string& text) { return regraft::grammar::format(text, "test.rules"); }

/// The syntax tree, and then every comment in order.
std::string meaning(const std::string& text) {
  Sources sources;
  Diagnostics diagnostics;
  const SourceFile& source = sources.add("test.rules", text);
  std::string result = dump(parse(source, diagnostics));
  REQUIRE_FALSE(diagnostics.has_errors());
  for (const Token& token : tokenize(source)) {
    for (const Token::Comment& comment : token.comments) result.append(comment.text);
    result.append(token.remark);
  }
  return result;
}

/// The same tokens, with one of `gaps` between each two.
std::string scattered(const std::string& text, const std::vector<std::string>& gaps, std::mt19937& random) {
  Sources sources;
  std::string result;
  for (const Token& token : tokenize(sources.add("test.rules", text))) {
    result.append(token.text).append(gaps[random() % 8 == 0 ? random() % gaps.size() : 0]);
  }
  return result;
}

}  // namespace

TEST_CASE("formatting keeps the syntax tree and the comments, and settles at once") {
  std::vector<std::filesystem::path> files{REGRAFT_SOURCE_DIR "/tests/engine/toy.rules"};
  for (const auto& entry : std::filesystem::directory_iterator(REGRAFT_SOURCE_DIR "/rules")) {
    if (entry.path().extension() == ".rules") files.push_back(entry.path());
  }
  for (const std::filesystem::path& file : files) {
    const std::string original = read_text(file);
    for (unsigned seed = 0; seed < 5; ++seed) {
      CAPTURE(file, seed);
      std::mt19937 random(seed);
      const std::string messy =
          scattered(original, {" ", "\n", "\n\n\n", " // remark\n", "\n// line\n", "\n\n// apart\n\n"}, random);
      const std::string once = formatted(messy);
      REQUIRE(meaning(once) == meaning(messy));
      REQUIRE(formatted(once) == once);
      const std::vector<std::string> spaces{" ", "\n", "\t  "};
      REQUIRE(formatted(scattered(original, spaces, random)) == formatted(scattered(original, spaces, random)));
    }
  }
}

TEST_CASE("the layout") {
  CHECK(formatted(
            "exact rule r(k:int=-1)priority 2{y@{A|b.C}(const b?,xs...,in:~-1,..r)where !f(y.in)?a- -1:2=>$y(..);\n\n\n"
            "test(x:f32[1])(x,-x)unchanged with k:1;// why\n}fn with(a:int?)->[int]=[a for a in[1]];") ==
        "exact rule r(k: int = -1) priority 2 {\n"
        "  y @ {A | b.C}(const b?, xs..., in: ~-1, ..r) where !f(y.in) ? a - -1 : 2 => $y(..);\n"
        "\n"
        "  test (x: f32[1]) (x, -x) unchanged with k: 1;  // why\n"
        "}\n"
        "\n"
        "fn with(a: int?) -> [int] = [a for a in [1]];\n");
  CHECK(formatted("").empty());
}
