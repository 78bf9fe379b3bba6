"""Every method gives the right result, on sizes that nobody chose, and `--tune` picks among them."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.backends.rocm.amd.emulator import ARCHITECTURES, Emulated
from tests.backends.rocm.attention_test import attention
from tests.backends.rocm.cases import text_case, write
from tests.backends.rocm.products_test import cases_of, check, convolution, product
from tests.harness import REGRAFT, read_test_data, regraft

ANY_METHOD = Path(REGRAFT).parent.parent / "tests/bin/any_method"
SEEDS = range(int(os.environ.get("REGRAFT_RANDOM_BATCHES", "1")))


def random_texts(random):
    def pick(*choices):
        return choices[random.integers(len(choices))]

    def size(most):
        unit = pick(1, 2, 8, 8, 32)
        return unit * int(random.integers(1, most // unit + 1))

    for _ in range(10):
        element = pick("float16", "float16", "bfloat16", "float", "double", "float8e4m3fn", "float8e5m2fnuz")
        turns = {"turn_left": pick(False, True), "turn_right": pick(False, True)}
        yield product(element, size(300), size(300), size(400), right=pick("b", "w"), **turns)
    for _ in range(3):
        channels, side = size(48), pick(1, 3)
        image, weights = [pick(1, 3), channels, pick(4, 7), pick(5, 8)], [size(80), channels, side, side]
        yield convolution("float16", image, weights, f"pads = {[pick(0, 1)] * 4}, strides = {[pick(1, 2)] * 2}")
    for _ in range(6):
        queries, keys = pick(2, 3, size(160), size(160)), size(320)
        options = {"mask": pick("", f"float[{queries},{keys}]"), "values": pick(None, size(128))}
        element = pick("float16", "float16", "bfloat16", "float")
        options["mask"] = options["mask"].replace("float", element)
        yield attention(element, pick(2, 4), 2, queries, keys, size(160), f"is_causal = {pick(0, 1)}", **options)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("architecture", ["host", *ARCHITECTURES])
def test_a_random_method_matches_the_reference(architecture, seed, tmp_path):
    texts = list(random_texts(np.random.default_rng([seed, *architecture.encode()])))
    model = write(cases_of({f"case_{at}": text for at, text in enumerate(texts)}), tmp_path)
    regraft("run", model, "--device", "reference", "--inputs", tmp_path, "--outputs", tmp_path / "expected")
    subprocess.run([ANY_METHOD, model, architecture, str(seed), tmp_path / "compiled"], check=True)
    options = ["--inputs", tmp_path, "--outputs", tmp_path / "actual"]
    if architecture == "host":
        regraft("run", tmp_path / "compiled", *options)
    else:
        Emulated(architecture).run(tmp_path / "compiled", *options)
    actual, expected = (read_test_data(tmp_path / name, "output") for name in ("actual", "expected"))
    for text, *pair in zip(texts, actual, expected, strict=True):
        print(text)
        check(*pair)


def test_tuning_is_right_and_is_done_once(tmp_path, monkeypatch):
    case = text_case("case", product("float", 16, 16, 40))
    model = write([case], tmp_path)
    compiler, log = tmp_path / "compiler", tmp_path / "log"
    compiler.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] || echo >>"{log}"\nexec {os.environ.get("CXX", "c++")} "$@"\n'
    )
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))

    regraft("compile", model, "--arch", "host", "--tune", "-o", tmp_path / "first")
    compilations = len(log.read_text())
    assert compilations > 2
    regraft("compile", model, "--arch", "host", "--tune", "-o", tmp_path / "second")
    assert len(log.read_text()) == compilations
    first, second = (json.loads((tmp_path / name / "plan.json").read_text()) for name in ("first", "second"))
    assert first == second

    regraft("run", tmp_path / "first", "--inputs", tmp_path, "--outputs", tmp_path / "out")
    check(read_test_data(tmp_path / "out", "output")[0], case.inputs[0] @ case.inputs[1])


def test_tuning_needs_the_gpu_that_is_compiled_for(tmp_path):
    model = write([text_case("case", product("float", 16, 16, 40))], tmp_path)
    options = ["--arch", "gfx942", "--tune", "-o", tmp_path / "out"]
    refusal = regraft("compile", model, *options, status=1, env=Emulated("gfx1100").environment())
    assert "needs a GPU of gfx942, but the device is gfx1100" in refusal.stderr
