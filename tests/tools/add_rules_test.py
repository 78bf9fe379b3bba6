"""regraft_add_rules, from an installation, in a folder with an awkward name."""

from tests.tools.shell import shell

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(host CXX)
enable_testing()
find_package(regraft REQUIRED)
regraft_add_rules(mine FILES "my rules.rules" FUNCTION host::rules)
"""
RULES = """
use onnx;
use "more parts/limit.rules";
exact rule r { Neg(x) where x.rank < limit() => x;  test (x: f32[1]) Neg(x) => x; }
"""


def test_rules_are_rebuilt_and_tested_when_an_import_changes(tmp_path):
    project = tmp_path / "größe 1"
    (project / "more parts").mkdir(parents=True)
    (project / "CMakeLists.txt").write_text(PROJECT)
    (project / "my rules.rules").write_text(RULES)
    imported = project / "more parts/limit.rules"
    imported.write_text("fn limit() -> int = 2;")
    shell('cmake --install "$REGRAFT_BUILD" --prefix installed', tmp_path)
    shell('grep -v regraft_DIR "$REGRAFT_BUILD/toolchain.cmake" > toolchain.cmake', tmp_path)
    shell(
        f"cmake -S . -B build --toolchain {tmp_path}/toolchain.cmake -DCMAKE_PREFIX_PATH={tmp_path}/installed", project
    )

    assert "Compiling the rules" in shell("cmake --build build && ctest --test-dir build --no-tests=error", project)
    assert "Compiling the rules" not in shell("cmake --build build", project)
    imported.write_text("fn limit() -> int = 1;")
    assert "Compiling the rules" in shell("cmake --build build", project)
    assert "this test fails" in shell("ctest --test-dir build --output-on-failure", project, status=8)
