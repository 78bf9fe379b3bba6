"""The default rules keep the results of random models in ONNX Runtime. REGRAFT_SEEDS=FIRST:END chooses them."""

import os
import re
from collections import Counter

import numpy as np
import onnx
from onnxruntime.capi import onnxruntime_pybind11_state as state

from tests.harness import assert_close, assert_same_interface, optimise, random_inputs, session
from tests.rules.generator.models import random_model

SEEDS = range(*map(int, os.environ.get("REGRAFT_SEEDS", "0:600").split(":")))
SIZES = [{"n": 1, "m": 1, "past": 0}, {"n": 2, "m": 3}, {"n": 3, "m": 1}, {"n": 4, "m": 4}]
TOLERANCE = 1e-3


def is_ill_conditioned(original, inputs, expected):
    """Whether moving the inputs by a few units in the last place moves the original's own results too far."""
    random = np.random.default_rng(0)
    for _ in range(40):
        shaken = {name: x * random.normal(1, 1e-6, x.shape).astype(x.dtype) for name, x in inputs.items()}
        try:
            assert_close(original.run(None, shaken), expected, TOLERANCE / 4)
        except AssertionError:
            return True
    return False


def upgraded(model):
    """To opset 23, or else to the one that the refusal names."""
    try:
        return optimise(model, "--opset", 23)
    except AssertionError as refusal:
        return optimise(model, "--opset", re.findall(r"the newest that works is (\d+)", str(refusal))[0])


def check(seed, counts):
    before = random_model(seed)
    after = upgraded(before) if seed % 4 == 3 else optimise(before)
    onnx.checker.check_model(after.model, full_check=True)
    assert_same_interface(before, after.model)
    counts.update(after.report["rules"])
    original, rewritten = session(before), session(after.model)
    for trial, sizes in enumerate(SIZES):
        inputs = random_inputs(before, seed + trial, sizes)
        try:
            expected = original.run(None, inputs)
        except (state.Fail, state.InvalidArgument, state.RuntimeException):
            continue  # The model is undefined at these sizes.
        try:
            assert_close(rewritten.run(None, inputs), expected, TOLERANCE)
            counts["compared"] += 1
        except AssertionError:
            if not is_ill_conditioned(original, inputs, expected):
                raise
            counts["ill-conditioned"] += 1


def test_random_models_keep_their_results():
    counts = Counter()
    for seed in SEEDS:
        try:
            check(seed, counts)
        except Exception as error:
            error.add_note(f"seed {seed}:\n{onnx.printer.to_text(random_model(seed))}")
            raise
    assert len(counts) > 50
    assert counts["compared"] > 3.5 * len(SEEDS) > 1000 * counts["ill-conditioned"]
