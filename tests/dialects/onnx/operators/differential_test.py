"""The evaluator and the inference against ONNX Runtime, on random operators. $CASES sets how many of each family."""

import contextlib
import os

import numpy as np
import onnx
import pytest

from tests.dialects.onnx.operators.cases import evaluate_all, with_free_sizes
from tests.dialects.onnx.operators.random_operators import FAMILIES, Draw
from tests.harness import assert_close, session

CASES = int(os.environ.get("CASES", "150"))


def expected_outputs(model, inputs):
    """Empty if ONNX Runtime refuses."""
    with contextlib.suppress(Exception):
        return session(model).run(None, {value.name: a for value, a in zip(model.graph.input, inputs, strict=True)})
    return []


def difference(results, expected):
    try:
        for actual, wanted in zip(results, expected, strict=True):
            # A result that cancels to nearly nothing has only the absolute error of its terms.
            if actual.shape != wanted.shape or actual.dtype.kind != "f" or not np.allclose(actual, wanted, 0, 2e-5):
                assert_close(actual, wanted)
    except AssertionError as error:
        return str(error)[:600]
    return ""


@pytest.mark.parametrize("family", FAMILIES)
def test_results_and_types_are_those_of_onnx_runtime(family):
    uses = [family(Draw(seed)) for seed in range(CASES)]
    cases = [(model, inputs, expected_outputs(model, inputs)) for model, inputs in uses]
    outcomes = evaluate_all(cases)
    freed = evaluate_all([(*with_free_sizes(model, inputs), outputs) for model, inputs, outputs in cases])
    faults, compared = [], 0
    for (model, inputs, expected), outcome, free in zip(cases, outcomes, freed, strict=True):
        fault = outcome.false_claims or free.false_claims
        if expected and not outcome.refusal:
            compared += 1
            fault = fault or difference(outcome.results, expected)
        if fault:
            faults.append(f"{onnx.printer.to_text(model.graph)}\n{[a for a in inputs if a.size < 9]}\n{fault}")
    assert not faults, f"{len(faults)} faults:\n" + "\n\n".join(faults[:3])
    assert compared >= CASES / 2
