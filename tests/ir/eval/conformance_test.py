"""The evaluator and the inference against ONNX's own node tests."""

import re

import numpy as np
import onnx
import pytest

from tests.harness import NODE_TESTS, all_nodes, read_test_data
from tests.ir.eval.cases import evaluate_all, with_free_sizes


@pytest.fixture(scope="module")
def cases():
    """By name, those whose inputs and outputs are all tensors."""
    found = {}
    for folder in NODE_TESTS:
        model = onnx.load(folder / "model.onnx")
        if all(value.type.HasField("tensor_type") for value in [*model.graph.input, *model.graph.output]):
            data = folder / "test_data_set_0"
            found[folder.name] = (model, read_test_data(data, "input"), read_test_data(data, "output"))
    return found


@pytest.fixture(scope="module")
def outcomes(cases):
    return dict(zip(cases, evaluate_all(list(cases.values())), strict=True))


def is_right(actual, expected, is_random):
    """To the tolerance of ONNX's own runner, widened to two units in the last place for 16-bit floats."""
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    if is_random:
        return True
    if "float" not in expected.dtype.name:
        return np.array_equal(actual, expected)
    relative = {"float16": 2**-9, "bfloat16": 2**-6}.get(expected.dtype.name, 1e-3)
    return np.allclose(actual.astype(float), expected.astype(float), relative, 1e-7, equal_nan=True)


def test_none_is_wrong(cases, outcomes):
    def passes(name):
        model, _, expected = cases[name]
        is_random = any(re.match("Random|Bernoulli", node.op_type) for node in all_nodes(model.graph))
        return all(is_right(*pair, is_random) for pair in zip(outcomes[name].results, expected, strict=True))

    assert [name for name in cases if not outcomes[name].refusal and not passes(name)] == []


def test_most_are_evaluated(outcomes):
    evaluated = sum(not outcome.refusal for outcome in outcomes.values())
    print(f"{evaluated} of {len(NODE_TESTS)}")
    assert evaluated > 0.85 * len(NODE_TESTS)


def test_a_refusal_names_its_operator(cases, outcomes):
    for name, outcome in outcomes.items():
        operators = "|".join(node.op_type for node in all_nodes(cases[name][0].graph))
        assert not outcome.refusal or re.search(rf"({operators})( `|:)", outcome.refusal), name


def test_inferred_types_are_true(outcomes):
    assert {name: outcome.false_claims for name, outcome in outcomes.items() if outcome.false_claims} == {}


def test_inferred_types_are_true_of_symbolic_sizes(cases):
    freed = evaluate_all([(*with_free_sizes(model, inputs), outputs) for model, inputs, outputs in cases.values()])
    assert {name: each.false_claims for name, each in zip(cases, freed, strict=True) if each.false_claims} == {}
