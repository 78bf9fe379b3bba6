"""What `./dev package` made, with the system's own compiler and C++ library."""

import re
from pathlib import Path

import pytest

from tests.packaging import user

(ARCHIVE,) = user.BUILD.glob("dist/*.tar.gz")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    user.run("tar", "xf", ARCHIVE, folder=folder)
    return next(folder.iterdir())


def test_it_does_the_main_job(prefix, tmp_path):
    user.do_the_main_job(prefix / "bin/regraft", tmp_path)


def test_it_is_small_and_whole(prefix):
    assert ARCHIVE.stat().st_size < 40e6
    assert list(prefix.rglob("*hiprtc*")) == []
    assert user.files_naming_the_build_machine(prefix) == []
    licensed = re.findall(r"^(\S+) .*\n===", (prefix / "THIRD-PARTY-LICENSES").read_text(), re.MULTILINE)
    assert {"eigen", "fmt", "libabseil", "libonnx", "libprotobuf", "libzip", "openssl"} <= set(licensed)


def test_it_needs_no_more_than_glibc_2_35_and_the_library_of_gcc_12(prefix):
    files = [*prefix.glob("bin/*"), *prefix.glob("lib/regraft/*")]
    needed = re.findall(r"Name: (GLIBC|GLIBCXX|CXXABI)_([\d.]+)", user.run("readelf", "-V", *files, folder=prefix))
    newest = {"GLIBC": [2, 35], "GLIBCXX": [3, 4, 30], "CXXABI": [1, 3, 13]}
    assert needed
    assert {(name, version) for name, version in needed if [*map(int, version.split("."))] > newest[name]} == set()


@pytest.mark.skipif(Path("/opt/rocm").exists(), reason="this machine has ROCm")
def test_it_says_how_to_get_rocm(prefix, tmp_path):
    command = "compile", prefix / "examples/fp8_classifier.onnxtxt", "--arch", "gfx942", "-o", "out"
    assert "set ROCM_PATH" in user.run(prefix / "bin/regraft", *command, folder=tmp_path, status=1)


def test_a_host_links_every_target(prefix, tmp_path):
    user.check_host(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
