"""regraft verify --runtime."""

import re
import subprocess

import pytest

from tests.harness import REGRAFT, ROOT, RUNTIME_LIBRARY, regraft


@pytest.fixture(autouse=True)
def _with_the_runtime(monkeypatch):
    monkeypatch.setenv("REGRAFT_ONNXRUNTIME", str(RUNTIME_LIBRARY))


def test_the_library_holds_in_the_runtime():
    files = [file for file in sorted((ROOT / "rules").glob("*.rules")) if file.stem != "pnnx"]
    # At so little effort an attribute may never vary, which fails the run. The test of the library itself sees to that.
    command = [REGRAFT, "verify", *files, "--runtime", "--effort", "0.1", "--z3", "none"]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=600).stdout
    assert " 0 refuted" in printed.splitlines()[-1], printed
    replayed = dict(re.findall(r"^(\w+) +(?:exact|rounding) .*; (\d+) in ONNX Runtime$", printed, re.MULTILINE))
    assert len(replayed) > 120
    assert {rule for rule, count in replayed.items() if count == "0"} <= {"legalize_fp8", "upcast_fp8"}


def test_a_rule_that_is_right_only_by_the_specification_is_refuted(tmp_path):
    # The runtime has no pool that is padded by as much as its window, which its target does not say of LpPool.
    (tmp_path / "my.rules").write_text("""use onnx;
      rounding rule pad_into_pool {
        LpPool(Pad(x is f32[1, 1, 4], pads: [0, 0, 2, 0, 0, 0]), kernel_shape: [2])
        => LpPool(x, kernel_shape: [2], pads: [2, 0]);
        test (x: f32[1, 1, 4]) LpPool(Pad(x, [0, 0, 2, 0, 0, 0]), kernel_shape: [2])
          => LpPool(x, kernel_shape: [2], pads: [2, 0]);
      }""")
    regraft("verify", tmp_path / "my.rules", "--z3", "none")
    printed = regraft("verify", tmp_path / "my.rules", "--z3", "none", "--runtime", status=1).stdout
    assert "ONNX Runtime no longer loads the model" in printed
    assert re.search(r"unchanged with opset: \d+, target: onnxruntime;", printed)


def test_the_runtime_must_be_there(monkeypatch):
    monkeypatch.setenv("REGRAFT_ONNXRUNTIME", "none")
    assert "ONNX Runtime was not found" in regraft("verify", ROOT / "rules/casts.rules", "--runtime", status=1).stderr
