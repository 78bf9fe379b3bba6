"""`cmake --install`, moved elsewhere afterwards."""

import re
import shutil

import pytest

from tests.harness import ROOT
from tests.packaging import user
from tests.tools.shell import CMAKE


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    user.run(CMAKE, "--install", user.BUILD, "--prefix", "first", folder=folder)
    return (folder / "first").rename(folder / "moved here")


def test_it_does_the_main_job(prefix, tmp_path):
    user.do_the_main_job(prefix / "bin/regraft", tmp_path)


def test_it_needs_nothing_of_the_build_machine(prefix):
    assert user.files_naming_the_build_machine(prefix) == []


def test_a_host_links_every_target(prefix, tmp_path):
    user.check_host(tmp_path, user.toolchain(tmp_path), f"-DCMAKE_PREFIX_PATH={prefix}")


def test_the_tiny_compiler(prefix, tmp_path):
    project = user.copy_project("examples/tiny", tmp_path)
    user.build(project, user.toolchain(tmp_path), f"-DCMAKE_PREFIX_PATH={prefix}")
    user.check_tiny(project)


def test_the_manual_lists_every_header_that_is_installed(prefix):
    installed = [path for path in (prefix / "include").rglob("*") if path.is_file()]
    manual = (ROOT / "docs/embedding.md").read_text()
    assert len(installed) <= 60
    assert [path.name for path in installed if path.name not in manual] == []


def test_the_c_library_exports_just_what_its_header_declares(prefix):
    listed = user.run("nm", "-D", "--defined-only", "lib/libregraft.so", folder=prefix)
    declared = re.findall(r"^[A-Za-z].* (regraft_\w+)\(", (prefix / "include/regraft/regraft.h").read_text(), re.M)
    assert {line.split()[-1] for line in listed.splitlines()} == set(declared)


@pytest.mark.skipif(not shutil.which("cc", path="/usr/bin"), reason="the system has no C compiler")
def test_the_host_in_c(prefix, tmp_path):
    project = user.copy_project("examples/c", tmp_path)
    user.build(project, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_C_FLAGS=-std=c99 -Wall -Wextra -pedantic -Werror")
    expected = re.search(r"host words.rules\n(.*?)```", (project / "README.md").read_text(), re.DOTALL)
    assert expected is not None
    assert user.run("build/host", "words.rules", folder=project) == expected[1]
