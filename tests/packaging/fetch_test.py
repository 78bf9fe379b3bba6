"""FetchContent from a Git repository of the working tree."""

import pytest

from tests.packaging import user

FETCH = """
include(FetchContent)
set(REGRAFT_ENGINE_ONLY ON)
FetchContent_Declare(regraft GIT_REPOSITORY "{}" GIT_TAG main)
FetchContent_MakeAvailable(regraft)
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    return user.repository(tmp_path_factory.mktemp("repository"))


def options(folder):
    return user.toolchain(folder), f"-DCMAKE_PREFIX_PATH={user.DEPENDENCIES}", "-DCMAKE_CXX_FLAGS=-O0"


def test_the_engine_alone_needs_only_cmake_and_a_compiler(url, tmp_path):
    project = user.copy_project("examples/tiny", tmp_path)
    lists = project / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("find_package(regraft REQUIRED)", FETCH.format(url)))
    absent = ["ONNX", "Protobuf", "protobuf", "Eigen3", "libzip", "nlohmann_json", "Catch2", "fmt", "CLI11", "BISON"]
    # The tests reach no source archives, so the installed headers stand in for them.
    sources = [f"-DFETCHCONTENT_SOURCE_DIR_REGRAFT_{name}={user.DEPENDENCIES}" for name in ("FMT", "XXHASH", "CLI11")]
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in absent]
    assert "tiny.rules" in user.build(project, "-DCMAKE_CXX_FLAGS=-O0", "-DXXHASH_INCLUDE_DIR=", *sources, *hidden)
    user.check_tiny(project)


def test_a_host_links_every_target_and_does_the_main_job(url, tmp_path):
    regraft = user.check_host(tmp_path, *options(tmp_path), f"-DREPOSITORY={url}")
    user.do_the_main_job(regraft, tmp_path)
