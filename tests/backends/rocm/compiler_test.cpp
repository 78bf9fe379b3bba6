#include "backends/rocm/runtime/compiler.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/output_file.hpp"
#include "support/temporary_folder.hpp"
#include <regraft/backends/rocm/cache.hpp>

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;

struct Cached {
  TemporaryFolder folder;
  fs::path path = folder / "cache";
  Cache cache{path};
  int compiles = 0;

  std::string get(const std::string& source, const std::string& identity = "one") {
    const auto compile = [&](const std::string& text) {
      ++compiles;
      return identity + " compiled " + text;
    };
    return cache.compile({identity, compile}, source);
  }
};

TEST_CASE_METHOD(Cached, "code is compiled once for each source and compiler") {
  CHECK(get("a") == "one compiled a");
  CHECK(get("b") == "one compiled b");
  CHECK(get("a", "two") == "two compiled a");
  CHECK(get("a") == "one compiled a");
  CHECK(compiles == 3);
}

TEST_CASE_METHOD(Cached, "a damaged entry is compiled again, and repaired") {
  get("a");
  fs::resize_file(fs::directory_iterator(path)->path(), GENERATE(0, 10, 32, 40, 1000));
  CHECK(get("a") == "one compiled a");
  CHECK(get("a") == "one compiled a");
  CHECK(compiles == 2);
}

TEST_CASE_METHOD(Cached, "a full cache loses what has gone unused longest, and no other file") {
  get("a");
  cache.most_bytes = 2 * fs::directory_iterator(path)->file_size();
  write_file(path / "notes", std::string(1000, 'x'));
  for (const char* source : {"b", "a", "c", "a", "c"}) get(source);
  CHECK(compiles == 3);
  get("b");
  CHECK(compiles == 4);
  CHECK(std::distance(fs::directory_iterator(path), {}) == 3);
  CHECK(fs::exists(path / "notes"));
}

TEST_CASE_METHOD(Cached, "a cache that cannot be written is done without") {
  write_file(path, "a file in its place");
  CHECK(get("a") == "one compiled a");
}

TEST_CASE("a compiler's complaint reaches the caller") {
  const Compiler compiler = find_compiler(Architecture::named(GENERATE("host", "gfx90a")));
  CHECK_THROWS_WITH(compiler.compile("#error the complaint\n"), Catch::Matchers::ContainsSubstring("the complaint"));
}

}  // namespace
}  // namespace regraft::rocm
