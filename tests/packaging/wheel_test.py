"""What `./dev wheel` made, in a fresh virtual environment."""

import itertools
import os
import shutil
import sys
import zipfile

import pytest

from tests.harness import ROOT
from tests.packaging import user

WHEELS = user.BUILD / "dist"
MAIN_JOB = """
import numpy as np, regraft
regraft.compile("fp8_classifier.onnxtxt", "from-python", arch="gfx942")
graph = regraft.Graph()
graph.set_outputs(y=graph.add("Neg", graph.add("Identity", graph.input("x", "f32", [2]))))
graph.rewrite()
print(regraft.run(graph, {"x": np.float32([1, 2])}, device="reference")["y"])
"""
# Each package is used as soon as it is imported, and again when all are.
USES = {
    "regraft": "regraft.optimize(TEXT, output='out.onnx'); regraft.load('m.pnnx.param').save('out.pnnx.param')",
    "onnx": "onnx.checker.check_model(onnx.parser.parse_model(open(TEXT).read()), full_check=True)",
    "onnxruntime": "onnxruntime.InferenceSession('in.onnx')",
    "torch": "assert torch.ones(2).sum() == 2",
}


def environment(python, folder):
    user.run(python, "-m", "venv", "venv", folder=folder)
    install = "install", "--quiet", "--no-index", "--no-deps", "--find-links", WHEELS, "regraft"
    user.run(folder / "venv/bin/pip", *install, folder=folder)
    # Its dependencies come from the caller's index.
    user.run(folder / "venv/bin/pip", "install", "--quiet", "regraft", folder=folder, **os.environ)
    return folder / "venv/bin"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return environment(sys.executable, tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def peers():
    """What makes PyPI's packages importable there."""
    script = "import sysconfig; print(sysconfig.get_path('purelib'), end='')"
    return {"PYTHONPATH": user.run(os.environ["REGRAFT_PYPI_PYTHON"], "-c", script, folder=WHEELS)}


@pytest.mark.parametrize("abi", ["cp311", "abi3"])
def test_it_does_the_main_job(abi, programs, tmp_path):
    if abi == "abi3":
        programs = environment(os.environ["REGRAFT_NEWER_PYTHON"], tmp_path)
    user.do_the_main_job(programs / "regraft", tmp_path)
    assert user.run(programs / "python", "-c", MAIN_JOB, folder=tmp_path, ROCM_PATH=user.DEPENDENCIES) == "[-1. -2.]\n"
    assert user.files_naming_the_build_machine(next(programs.parent.glob("lib/*/site-packages/regraft"))) == []


def test_it_has_its_types_and_licences():
    wheels = list(WHEELS.glob("*.whl"))
    assert len(wheels) == 2
    for wheel in wheels:
        names = {name.split("/")[-1] for name in zipfile.ZipFile(wheel).namelist()}
        assert {"py.typed", "_core.pyi", "LICENSE", "THIRD-PARTY-LICENSES"} <= names
        # auditwheel lists there what it took from the system, whose licences the wheel would lack.
        assert "auditwheel.cdx.json" not in names


@pytest.mark.parametrize("order", list(itertools.permutations(USES)), ids="-".join)
def test_it_shares_a_process(order, programs, peers, tmp_path):
    user.run(programs / "regraft", "opt", user.TRAP, "-o", "in.onnx", folder=tmp_path)
    user.write_pnnx_model(tmp_path)
    lines = [f"TEXT = {str(user.TRAP)!r}", *(f"import {name}; {USES[name]}" for name in order), *USES.values()]
    user.run(programs / "python", "-c", "\n".join(lines), folder=tmp_path, **peers)


def test_the_torch_compile_example(programs, peers, tmp_path):
    project = user.copy_project("examples/torch_compile", tmp_path)
    assert user.run(programs / "python", "demo.py", folder=project, **peers) in (project / "README.md").read_text()
    shutil.copy(ROOT / "tests/packaging/torch_cases.py", project)
    user.run(programs / "python", "-m", "pytest", "-q", "torch_cases.py", folder=project, **peers)


def test_the_generation_example(programs, peers, tmp_path):
    project = user.copy_project("examples/generate", tmp_path)
    shutil.copy(ROOT / "tests/packaging/generate_cases.py", project)
    user.run(programs / "python", "-m", "pytest", "-q", "generate_cases.py", folder=project, **os.environ | peers)
