"""Kernels against the reference evaluator, on graphs that nobody chose."""

import os

import numpy as np
import pytest

from tests.backends.rocm.cases import DEVICES, FEW_DEVICES, mismatches, run, run_at_sizes
from tests.backends.rocm.random_graphs import random_case
from tests.backends.rocm.variable_graphs import variable_cases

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


@pytest.mark.parametrize("batch", range(int(os.environ.get("REGRAFT_RANDOM_BATCHES", "2"))))
def test_random_graphs_compile_once_for_every_size(batch):
    """Every other batch has ranges so wide that indices take 64 bits."""
    sizes = [{"n": n, "m": m} for n, m in [(5, 21), (1, 1), (0, 3), (7, 0), (0, 0), (8, 16), (9, 1), (1, 13)]]
    trials = list(zip(*(variable_cases(seed, sizes) for seed in range(batch * 20, (batch + 1) * 20)), strict=True))
    ranges = ["--dim", "n=0:100000", "--dim", "m=0:100000"] if batch % 2 else []
    references, *others = run_at_sizes(trials, [["--device", "reference"], *FEW_DEVICES], *ranges)
    for results in others:
        for size, cases, actual, expected in zip(sizes, trials, results, references, strict=True):
            assert mismatches(cases, actual, expected, check) == {}, (actual.device, size)
