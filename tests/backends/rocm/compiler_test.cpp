#include "backends/rocm/runtime/compiler.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "ir/output_file.hpp"
#include "ir/temporary_folder.hpp"

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;

struct Cache {
  ir::TemporaryFolder folder;
  fs::path path = folder / "cache";
  int compiles = 0;

  std::string get(const std::string& source, const std::string& identity = "one") {
    const auto compile = [&](const std::string& text) {
      ++compiles;
      return identity + " compiled " + text;
    };
    return compile_cached({identity, compile}, source, path);
  }
};

TEST_CASE_METHOD(Cache, "code is compiled once for each source and compiler") {
  CHECK(get("a") == "one compiled a");
  CHECK(get("b") == "one compiled b");
  CHECK(get("a", "two") == "two compiled a");
  CHECK(get("a") == "one compiled a");
  CHECK(compiles == 3);
}

TEST_CASE_METHOD(Cache, "a damaged entry is compiled again, and repaired") {
  get("a");
  fs::resize_file(fs::directory_iterator(path)->path(), GENERATE(0, 10, 32, 40, 1000));
  CHECK(get("a") == "one compiled a");
  CHECK(get("a") == "one compiled a");
  CHECK(compiles == 2);
}

TEST_CASE_METHOD(Cache, "a cache that cannot be written is done without") {
  ir::write_file(path, "a file in its place");
  CHECK(get("a") == "one compiled a");
}

TEST_CASE("a compiler's complaint reaches the caller") {
  const Compiler compiler = find_compiler(Architecture::named(GENERATE("host", "gfx90a")));
  CHECK_THROWS_WITH(compiler.compile("#error the complaint\n"), Catch::Matchers::ContainsSubstring("the complaint"));
}

}  // namespace
}  // namespace regraft::rocm
