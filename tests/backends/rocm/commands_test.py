"""`regraft compile` and `regraft run`, as a user meets them."""

import json
import os
import re
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from tests.harness import REGRAFT, ROOT, read_test_data, regraft

EXAMPLE = ROOT / "examples/fp8_classifier.onnxtxt"
DYNAMIC = "(float[n, 3] x, float[n, 3] w) => (float[n, 3] y) { y = Sub(x, w) }"
X = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model(text):
    Path("model.onnxtxt").write_text(f'<ir_version: 10, opset_import: ["": 21, "other": 1]> model {text}')
    return "model.onnxtxt"


def given(**arrays):
    for name, array in arrays.items():
        np.save(name, array)
    return [word for name in arrays for word in ("--input", f"{name}={name}.npy")]


def run(source, *options, device="host", **more):
    regraft("run", source, "--device", device, "--outputs", "results", *options, **more)
    return read_test_data(Path("results"), "output")


def files(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def refusal(*arguments, **more):
    return regraft(*arguments, status=1, **more).stderr


def test_the_example_compiles_to_one_gfx942_kernel(tmp_path):
    printed = regraft("compile", EXAMPLE, "--arch", "gfx942", "-o", "out").stdout
    for rule in ("nop_convert", "nested_convert", "merge_duplicates", "upcast_fp8", "onehot_static_depth"):
        assert rule in printed
    assert files("out") == ["kernels.hip", "kernels.hsaco", "plan.json", "weights.bin"]
    assert len(json.loads((tmp_path / "out/plan.json").read_text())["steps"]) == 1
    assert "compiled for gfx942, but the device is host" in refusal("run", "out", "--device", "host")


@pytest.mark.parametrize("device", ["host", "reference"])
def test_the_example_gives_the_right_numbers(device):
    fp8 = ml_dtypes.float8_e4m3fn
    random = np.random.default_rng(0)
    features, gains = (random.normal(0, 3, shape).astype(fp8) for shape in [(64, 16), 16])
    labels = random.integers(-16, 16, 64)
    scaled = (features.astype(np.float32) * gains.astype(np.float32)).astype(fp8)
    shifted = (scaled.astype(np.float32) + features.astype(np.float32)).astype(fp8).astype(np.float32)
    (scores,) = run(EXAMPLE, *given(features=features, gains=gains, labels=labels), device=device)
    np.testing.assert_array_equal(scores, 2 * np.maximum(shifted, 0) * np.eye(16)[labels])


@pytest.mark.parametrize(("architecture", "wrapped"), [("gfx90a", 2), ("gfx942", 1)])
def test_the_architecture_decides_which_fp8_operators_are_wrapped(architecture, wrapped):
    source = model("(float8e4m3fnuz[8,8] x) => (float8e4m3fnuz[8,8] y) { a = MatMul(x, x)  y = Add(a, x) }")
    printed = regraft("compile", source, "--arch", architecture, "-o", "out").stdout
    assert sum(map(int, re.findall(r"upcast_fp8\w*\s+(\d+)", printed))) == wrapped


def test_a_compiled_folder_runs_with_no_compiler():
    regraft("compile", model(DYNAMIC), "--arch", "host", "--dim", "n=2", "-o", "out")
    Path("model.onnxtxt").unlink()
    (y,) = run("out", *given(x=X, w=np.asfortranarray(X * 3)), env=os.environ | {"CXX": "/missing"})
    np.testing.assert_array_equal(y, -2 * X)
    assert "`x` is f32[1, 3], but the program was compiled for f32[2, 3]" in refusal("run", "out", *given(x=X[:1], w=X))
    assert "the input `w` is missing" in refusal("run", "out", *given(x=X))


def test_a_damaged_or_newer_folder_is_refused(tmp_path):
    regraft(
        "compile",
        model("(float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }"),
        "--arch",
        "host",
        "-o",
        "out",
    )
    for name, damage, message in [
        ("weights.bin", lambda data: data[:-1] + b"\1", "do not match their checksum"),
        ("kernels.so", lambda data: data[:100], "do not match their checksum"),
        ("plan.json", lambda data: data.replace(b'"blocks": 1', b'"blocks": 9'), "do not match their checksum"),
        ("plan.json", lambda data: data[:50], "plan.json is damaged"),
        ("plan.json", lambda data: data.replace(b'"format": 3', b'"format": 4'), "has format version 4"),
    ]:
        path = tmp_path / "out" / name
        whole = path.read_bytes()
        path.write_bytes(damage(whole))
        assert message in refusal("run", "out")
        path.write_bytes(whole)


def test_every_operator_without_a_kernel_is_named_and_nothing_is_written(tmp_path):
    text = """(float[2, 2] x, int4[4] q, int64[1] s)
        => (float a, float b, float[4] c, float[4] d, float[?, ?] e) {
        a = Det(x)  n = Neg(x)  b = Det(n)  c = other.Mystery(x)  d = Cast<to = 1>(q)  e = ReduceSum(x, s) }"""
    (tmp_path / "out").mkdir()
    message = refusal("compile", model(text), "--arch", "gfx942", "-o", "out")
    for line in (
        "Det.* and 1 more: it has no kernel",
        "Mystery.*: it has no kernel",
        "Cast.*i4",
        "ReduceSum.*`axes`",
    ):
        assert re.search(line, message)
    assert files("out") == []


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    source = model(DYNAMIC)
    assert "earlier output" in refusal("compile", source, "--arch", "host", "--dim", "n=1", "-o", ".")
    assert (tmp_path / source).exists()


def test_outputs_replace_only_earlier_outputs(tmp_path):
    (tmp_path / "results").mkdir()
    for name in ("notes.txt", "output_0.pb", "output_1.pb"):
        (tmp_path / "results" / name).write_text("old")
    np.testing.assert_array_equal(run(model(DYNAMIC), *given(x=X, w=-X), device="reference"), [2 * X])
    assert files("results") == ["notes.txt", "output_0.pb"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--arch", "gfx942", "--dim", "n=5:2"], "the range of `n` is 5 to 2"),
        (["--arch", "gfx942", "--dim", "n=1:"], "`` is not a size"),
        (["--arch", "gfx942", "--dim", "m=1:2"], "no input has a dimension `m`"),
        (["--arch", "gfx942", "--dim", "m=2"], "no input has a dimension `m`"),
        (["--arch", "gfx942", "--dim", f"n={2**50}"], "too large"),
        (["--arch", "mi300", "--dim", "n=2"], "`mi300` is not an architecture"),
        (["--arch", "gfx1", "--dim", "n=2"], "does not know the architecture gfx1"),
    ],
)
def test_bad_requests_get_one_message(options, message):
    assert message in refusal("compile", model(DYNAMIC), "-o", "out", *options)
    assert not Path("out").exists()


def test_bad_inputs_get_one_message(tmp_path):
    source = model(DYNAMIC)
    assert "`n` is 1 in the input `w`, and 2 elsewhere" in refusal("run", source, *given(x=X, w=X[:1]))
    assert "`x` is f64[2, 3], but the model takes f32[n, 3]" in refusal("run", source, *given(x=X.astype(float), w=X))
    assert "no input `z`" in refusal("run", source, *given(z=X))
    assert "not little-endian" in refusal("run", source, *given(x=X.astype(">f4")))
    (tmp_path / "w.npy").write_bytes((tmp_path / "w.npy").read_bytes()[:-3])
    assert "w.npy" in refusal("run", source, "--input", "w=w.npy")
    assert "not a .npy file" in refusal("run", source, "--input", f"w={source}")
    regraft("run", source, "--device", "tpu", status=2)
    regraft("compile", source, "--arch", "host", "-o", "out", "--dim", "n", status=2)


def test_a_depth_from_the_inputs_is_built_in_and_checked():
    source = model("(int64[3] i, int64 depth) => (float[3, ?] y) <float[2] v = {0, 1}> { y = OneHot(i, depth, v) }")
    inputs = given(i=np.array([0, -1, 7]), depth=np.array(4))
    np.testing.assert_array_equal(run(source, *inputs)[0], [[1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]])
    assert "its `depth` is not known" in refusal("compile", source, "--arch", "host", "-o", "out")
    regraft("compile", source, "--arch", "host", "-o", "out", *inputs)
    assert "compiled for another value" in refusal("run", "out", *given(i=np.array([0, 1, 2]), depth=np.array(5)))


def test_an_input_with_a_default_may_be_left_out_or_given():
    source = model("(float[2, 3] x, float[3] w = {1, 2, 3}) => (float[2, 3] y) { y = Mul(x, w) }")
    regraft("compile", source, "--arch", "host", "-o", "out")
    np.testing.assert_array_equal(run("out", *given(x=X))[0], X * [1, 2, 3])
    np.testing.assert_array_equal(run("out", *given(x=X, w=X[1]))[0], X * X[1])


def test_an_index_out_of_range_fails_the_run():
    source = model("(float[2, 3] x, int64[1] i) => (float[1, 3] y) { y = Gather(x, i) }")
    assert "out of range" in refusal(
        "run", source, "--device", "host", *given(x=X, i=np.array([2])), "--outputs", "results"
    )
    assert not Path("results").exists()


def test_names_from_the_model_stay_out_of_the_source(tmp_path):
    name = '"*/ #error planted"'
    regraft("compile", model(f"(float[2] {name}) => (float[2] y) {{ y = Neg({name}) }}"), "--arch", "host", "-o", "out")
    assert "planted" in (tmp_path / "out/plan.json").read_text()
    assert "planted" not in (tmp_path / "out/kernels.hip").read_text()


def test_processes_share_the_cache(cache):
    command = [REGRAFT, "run", model(DYNAMIC), "--device", "host", *given(x=X, w=X * 2)]
    children = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert {child.communicate()[0] for child in children} == {"y: f32[2, 3] 0 -1 -2 -3 -4 -5\n"}
    assert len(files(cache)) == 1


def test_bench_prints_the_latency_and_each_kernel():
    printed = regraft("run", model(DYNAMIC), "--device", "host", "--dim", "n=1000", "--bench").stdout
    assert re.search(r"latency: [\d.]+ us", printed)
    assert re.search(r"map_0 +1 +[\d.]+ +[\d.]+ +Sub", printed)


def test_a_long_compile_shows_progress_only_on_a_terminal(monkeypatch):
    Path("slow").write_text('#!/bin/sh\n[ "$1" = --version ] && exit\nsleep 3\nexit 1\n')
    Path("slow").chmod(0o755)
    monkeypatch.setenv("CXX", "./slow")
    command = [REGRAFT, "compile", EXAMPLE, "--arch", "host", "-o", "out"]
    ours, theirs = os.openpty()
    with subprocess.Popen(command, stderr=theirs):
        assert "compiling" not in regraft(*command[1:], status=1).stderr
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        assert b"compiling kernels for host (" in terminal.read(4096)
