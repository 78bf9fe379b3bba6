"""Hosts that other compilers build, on what `./dev package` made."""

import os
import shutil

import pytest

from tests.harness import assert_equivalent, load
from tests.packaging import user

OLDEST = ["g++-12", "clang++-16"]  # As docs/embedding.md names them.


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    user.run("tar", "xf", *user.BUILD.glob("dist/*.tar.gz"), folder=folder)
    return next(folder.iterdir())


@pytest.mark.parametrize("compiler", OLDEST)
def test_the_oldest_compilers(prefix, tmp_path, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    user.check_host(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={shutil.which(compiler)}")


@pytest.mark.skipif(not shutil.which("cargo"), reason="there is no cargo")
def test_the_host_in_rust(prefix, tmp_path):
    project = user.copy_project("examples/rust", tmp_path)
    variables = os.environ | {"REGRAFT_PREFIX": str(prefix)}
    printed = user.run("cargo", "run", "--quiet", "--offline", user.TRAP, "out.onnx", folder=project, **variables)
    assert printed == "1 nested_convert\n"
    assert_equivalent(user.TRAP, load(project / "out.onnx"))
    assert "none.onnx" in user.run("target/debug/optimise", "none.onnx", "out.onnx", folder=project, status=1)
