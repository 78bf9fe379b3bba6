"""FetchContent from a Git repository of the working tree."""

import shutil

import pytest

from tests.harness import ROOT
from tests.packaging import user

FETCH = """
include(FetchContent)
set(REGRAFT_ENGINE_ONLY ON)
FetchContent_Declare(regraft GIT_REPOSITORY "{}" GIT_TAG main)
FetchContent_MakeAvailable(regraft)
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    ignored = shutil.ignore_patterns(".*", "build", "build-*", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=ignored, dirs_exist_ok=True)
    user.run("git", "init", "--initial-branch=main", folder=folder)
    user.run("git", "add", ".", folder=folder)
    user.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "all", folder=folder)
    return folder.as_uri()


def options(folder):
    return user.toolchain(folder), f"-DCMAKE_PREFIX_PATH={user.DEPENDENCIES}", "-DCMAKE_CXX_FLAGS=-O0"


def test_the_engine_alone_needs_none_of_the_other_libraries(url, tmp_path):
    project = user.copy_project("examples/tiny", tmp_path)
    lists = project / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("find_package(regraft REQUIRED)", FETCH.format(url)))
    absent = ["ONNX", "Protobuf", "protobuf", "Eigen3", "libzip", "nlohmann_json", "Catch2"]
    tested = user.build(project, *options(tmp_path), *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in absent))
    assert "tiny.rules" in tested
    user.check_tiny(project)


def test_a_host_links_every_target_and_does_the_main_job(url, tmp_path):
    regraft = user.check_host(tmp_path, *options(tmp_path), f"-DREPOSITORY={url}")
    user.do_the_main_job(regraft, tmp_path)
