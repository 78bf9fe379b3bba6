"""regraft's `hip` device from end to end, and the command that counts a model's work."""

import re
import subprocess
import sys

import numpy as np
import pytest

from tests.backends.rocm.amd.emulator import Emulated, read_launches
from tests.backends.rocm.cases import EMULATED, run, text_case, write
from tests.harness import ROOT, assert_close, read_test_data, regraft

LAYER = "(float[8,32] x, float[32,16] w) => (float[8,16] y) { a = MatMul(x, w)  y = Softmax(a) }"


@pytest.fixture
def layer(tmp_path):
    """The model's file, beside its inputs, and its result."""
    case = text_case("case", LAYER)
    powers = np.exp(case.inputs[0] @ case.inputs[1])
    return write([case], tmp_path), [powers / powers.sum(1, keepdims=True)]


@pytest.mark.parametrize("device", EMULATED, ids=lambda device: device.architecture)
def test_a_model_is_compiled_for_the_device_that_is_found_and_run_on_it(device, layer, tmp_path):
    model, expected = layer
    environment = device.environment(counts=tmp_path / "counts")
    done = regraft("run", model, "--inputs", tmp_path, "--outputs", tmp_path / "out", env=environment)
    assert done.stderr == ""
    assert_close(read_test_data(tmp_path / "out", "output"), expected)
    assert read_launches(tmp_path / "counts")


def test_a_benchmark_times_each_kernel_and_releases_everything(layer):
    done = regraft("run", layer[0], "--device", "hip", "--bench", env=Emulated("gfx942").environment())
    assert done.stderr == ""
    assert re.search(r"device: regraft's emulator\nlatency: [1-9].*MatMul", done.stdout, re.DOTALL)


def test_weights_of_many_megabytes_arrive_whole():
    text = "(int32[3000000] x, int64[4] at) => (int32[4] y) { y = Gather(x, at) }"
    places = np.array([0, 1 << 20, 1 << 21, 2999999])
    [[[gathered]]] = run([text_case("case", text, inputs=[np.arange(3000000, dtype=np.int32), places])], EMULATED[:1])
    np.testing.assert_array_equal(gathered, places)


def test_an_index_out_of_range_fails_the_run_and_is_not_followed():
    text = "(float[3] x, int64[1] at) => (float[1] y) { y = Gather(x, at) }"
    with pytest.raises(AssertionError, match="an index that the model gathers by is out of range"):
        list(run([text_case("case", text, inputs=[np.zeros(3, np.float32), np.array([3])])], EMULATED[:1]))


def test_a_folder_for_another_architecture_is_refused(layer, tmp_path):
    Emulated("gfx90a").compile(layer[0], tmp_path / "out")
    refusal = regraft("run", tmp_path / "out", "--inputs", tmp_path, env=Emulated("gfx942").environment(), status=1)
    assert "compiled for gfx90a, but the device is gfx942" in refusal.stderr


def f16_cases(size):
    """Each with its expected result. An even size is computed in packed pairs."""
    a, b = np.random.default_rng(0).integers(0, 1 << 16, (2, size), np.uint16).view(np.float16)
    b[::64] = 0
    with np.errstate(all="ignore"):
        bodies = {
            "product": ("y = Mul(a, b)", a * b),
            "quotient": ("y = Div(a, b)", a / b),
            "cast": (
                "x = Cast<to = 1>(a)  w = Cast<to = 1>(b)  s = Add(x, x)  p = Mul(s, w)  y = Cast<to = 10>(p)",
                (2 * a.astype(np.float32) * b).astype(np.float16),
            ),
        }
    for name, (body, expected) in bodies.items():
        text = f"(float16[{size}] a, float16[{size}] b) => (float16[{size}] y) {{ {body} }}"
        yield text_case(f"{name} of {size}", text, inputs=[a, b]), expected


@pytest.mark.parametrize("device", EMULATED, ids=lambda device: device.architecture)
def test_f16_arithmetic_is_exact_to_the_sign_of_zero(device):
    """Left to itself, AMD's compiler loses that in a product, and misrounds a rare quotient."""
    cases, expected = zip(*f16_cases(400_000), *f16_cases(400_001), strict=True)
    [results] = run(cases, [device])
    wrong = {
        case.name: int(np.where(np.isnan(right), ~np.isnan(left), left.view(np.uint16) != right.view(np.uint16)).sum())
        for case, [left], right in zip(cases, results, expected, strict=True)
    }
    assert not any(wrong.values()), wrong


def emulate(*arguments):
    command = [sys.executable, "-m", "tests.backends.rocm.amd", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_the_command_invents_inputs_and_prints_the_counts():
    done = emulate("examples/fp8_classifier.onnxtxt", "--arch", "gfx1100")
    assert re.search(r"^total +1 +[\d,]+ +0 +[\d,]+ +4,096 +0 +0", done.stdout, re.MULTILINE), done.stderr


def test_the_command_runs_a_compiled_folder(layer, tmp_path):
    Emulated("gfx1201").compile(layer[0], tmp_path / "compiled")
    assert emulate(tmp_path / "compiled", "--inputs", tmp_path, "--outputs", tmp_path / "out").returncode == 0
    assert_close(read_test_data(tmp_path / "out", "output"), layer[1])
    assert "takes no options for compiling" in emulate(tmp_path / "compiled", "--lossy").stderr
