#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/output_file.hpp"
#include "tests/scratch_folder.hpp"
#include <regraft/support/mapped_file.hpp>

namespace regraft::ir {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Names = std::set<std::string>;

TEST_CASE("an output file appears only when committed") {
  const ScratchFolder folder;
  write_file(folder / "a", "old");
  fs::permissions(folder / "a", fs::perms::owner_read | fs::perms::owner_write);
  const MappedFile old(folder / "a");
  OutputFile(folder / "a").write("abandoned");
  CHECK(MappedFile(folder / "a").bytes() == "old");

  write_file(folder / "a", "new");
  CHECK(MappedFile(folder / "a").bytes() == "new");
  CHECK(old.bytes() == "old");
  CHECK(fs::status(folder / "a").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(folder.contents() == Names{"a"});
}

TEST_CASE("two files are committed together or not at all") {
  const ScratchFolder folder;
  const auto write_both = [&](bool obstructs) {
    OutputFile main(folder / "main");
    OutputFile companion(folder / "companion");
    companion.write("nxw");
    companion.write_at(1, "e");
    if (obstructs) fs::create_directory(folder / "main");
    main.commit_with(companion);
  };
  CHECK_THROWS_WITH(write_both(true), ContainsSubstring("main: Is a directory"));
  CHECK(folder.contents() == Names{"main"});

  fs::remove(folder / "main");
  write_file(folder / "companion", "old");
  CHECK_THROWS(write_both(true));
  CHECK(MappedFile(folder / "companion").bytes() == "old");

  fs::remove(folder / "main");
  write_both(false);
  CHECK(MappedFile(folder / "companion").bytes() == "new");
  CHECK(folder.contents() == Names{"companion", "main"});
}

TEST_CASE("writing to a link leaves its target alone") {
  const ScratchFolder folder;
  write_file(folder / "blob", "cached");
  fs::create_symlink("blob", folder / "link");
  write_file(folder / "link", "new");
  CHECK(MappedFile(folder / "blob").bytes() == "cached");
  CHECK(MappedFile(folder / "link").bytes() == "new");
}

TEST_CASE("file faults name the path and the cause") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(MappedFile(folder / "absent"), ContainsSubstring("absent: No such file"));
  CHECK_THROWS_WITH(MappedFile(folder / ""), ContainsSubstring("it is a folder"));
  CHECK_THROWS_WITH(write_file(folder / "absent/a", ""), ContainsSubstring("absent/a: No such file"));
  CHECK_THROWS_WITH(write_file(folder / "", ""), ContainsSubstring("Is a directory"));
}

TEST_CASE("an output folder replaces an earlier output and nothing else") {
  const ScratchFolder folder;
  const auto write = [&](const char* name, bool commit) {
    OutputFolder output(folder / "out/", "marker");
    write_file(output.draft() / "marker", "");
    write_file(output.draft() / name, "");
    if (commit) output.commit();
  };
  write("first", true);
  write("abandoned", false);
  CHECK(folder.contents() == Names{"out", "out/marker", "out/first"});
  write("second", true);
  CHECK(folder.contents() == Names{"out", "out/marker", "out/second"});

  fs::remove(folder / "out/marker");
  CHECK_THROWS_WITH(write("third", true), ContainsSubstring("neither an empty folder nor an earlier output"));
  CHECK(folder.contents() == Names{"out", "out/second"});
}

}  // namespace
}  // namespace regraft::ir
