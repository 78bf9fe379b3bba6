"""`cmake --install`, moved elsewhere afterwards."""

import pytest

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
