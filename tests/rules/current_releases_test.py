"""The tests' own Python has the oldest ONNX Runtime that is supported. These use the newest, from `./dev test`."""

import os
import subprocess
import sys

import pytest

from tests.harness import ROOT, regraft

PYTHON = os.environ.get("REGRAFT_CURRENT_PYTHON", "")
pytestmark = pytest.mark.skipif(not PYTHON, reason="$REGRAFT_CURRENT_PYTHON is not set")


@pytest.mark.parametrize(
    "name",
    [
        "dialects/onnx/operators/conformance",
        "dialects/onnx/file/round_trip",
        "rules/random_exact",
        "rules/random_models",
        "rules/runtime",
        "rules/sizes",
        "rules/traps",
        "verify/runtime",
    ],
)
def test_it_passes_with_the_newest_releases(name):
    subprocess.run([PYTHON, "-m", "pytest", "-q", f"tests/{name}_test.py"], cwd=ROOT, check=True)


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("onnx/schemas.rules", ["tools.releases.schemas"]),
        ("targets/kernels.rules", ["tools.releases.kernels", sys.executable, PYTHON]),
    ],
)
def test_a_generated_file_is_what_its_generator_prints(file, command, tmp_path):
    (tmp_path / "new.rules").write_bytes(subprocess.check_output([PYTHON, "-m", *command], cwd=ROOT))
    regraft("fmt", tmp_path / "new.rules")
    assert (tmp_path / "new.rules").read_text() == (ROOT / "rules" / file).read_text()
