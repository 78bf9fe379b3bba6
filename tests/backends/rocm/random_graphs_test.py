"""Kernels against the reference evaluator, on graphs that nobody chose."""

import os

import numpy as np
import pytest

from tests.backends.rocm.cases import DEVICES, mismatches, run
from tests.backends.rocm.random_graphs import random_case

BATCH = 100
TOLERANCES = {"float16": 1e-2, "float32": 1e-4, "float64": 1e-6}


def check(actual, expected):
    """The inputs are of size 1, so a result that cancels to nearly 0 still has errors of that scale."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    allowed = TOLERANCES[expected.dtype.name] * np.abs(expected).max(initial=1)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=allowed)


@pytest.mark.parametrize("batch", range(int(os.environ.get("REGRAFT_RANDOM_BATCHES", "2"))))
def test_random_graphs_match_the_reference(batch):
    cases = [random_case(seed) for seed in range(batch * BATCH, (batch + 1) * BATCH)]
    expected, *others = run(cases, [["--device", "reference"], *DEVICES, ["--device", "host", "--blas", "on"]])
    for actual in others:
        assert mismatches(cases, actual, expected, check) == {}, actual.device
