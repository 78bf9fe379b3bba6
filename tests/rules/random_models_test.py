"""The default rules keep the results of random models in ONNX Runtime. REGRAFT_SEEDS sets how many are tried."""

import os
from collections import Counter

import onnx
from onnxruntime.capi import onnxruntime_pybind11_state as state

from tests.harness import assert_close, assert_same_interface, optimise, random_inputs, session
from tests.rules.random_models import random_model

SEEDS = int(os.environ.get("REGRAFT_SEEDS", "400"))
SIZES = [{"n": 1, "m": 1, "past": 0}, {"n": 2, "m": 3}, {"n": 3, "m": 1}, {"n": 4, "m": 4}]


def check(seed):
    """Returns how often each rule fired."""
    before = random_model(seed)
    after = optimise(before)
    onnx.checker.check_model(after.model, full_check=True)
    assert_same_interface(before, after.model)
    original, rewritten = session(before), session(after.model)
    for sizes in SIZES:
        inputs = random_inputs(before, seed, sizes)
        try:
            expected = original.run(None, inputs)
        except (state.Fail, state.InvalidArgument, state.RuntimeException):
            continue  # The model is undefined at these sizes.
        assert_close(rewritten.run(None, inputs), expected, tolerance=1e-3)
    return after.report["rules"]


def test_random_models_keep_their_results():
    fired = Counter()
    for seed in range(SEEDS):
        try:
            fired.update(check(seed))
        except Exception as error:
            error.add_note(f"seed {seed}:\n{onnx.printer.to_text(random_model(seed))}")
            raise
    assert len(fired) > 40
