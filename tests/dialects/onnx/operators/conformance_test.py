"""The evaluator and the inference against ONNX's own node tests."""

import re

import numpy as np
import onnx
import pytest
from onnx.backend.test.case.node import collect_testcases
from onnx.reference import ReferenceEvaluator

from tests.dialects.onnx.operators.cases import evaluate_all, with_free_sizes
from tests.harness import NODE_TESTS, all_nodes, read_test_data


def as_arrays(values):
    return [onnx.numpy_helper.to_array(one) if isinstance(one, onnx.TensorProto) else np.asarray(one) for one in values]


def has_only_tensors(model):
    return all(value.type.HasField("tensor_type") for value in [*model.graph.input, *model.graph.output])


@pytest.fixture(scope="module")
def node_tests():
    """By name, each model with what reads its inputs and outputs. Newer releases have no files, and make the tests."""

    def from_files(folder):
        return lambda: [read_test_data(folder / "test_data_set_0", side) for side in ("input", "output")]

    def from_memory(case):
        return lambda: [as_arrays(side) for side in case.data_sets[0]]

    if NODE_TESTS:
        return {folder.name: (onnx.load(folder / "model.onnx"), from_files(folder)) for folder in NODE_TESTS}
    with np.errstate(all="ignore"):
        return {case.name: (case.model, from_memory(case)) for case in collect_testcases()}


@pytest.fixture(scope="module")
def cases(node_tests):
    return {name: (model, *read()) for name, (model, read) in node_tests.items() if has_only_tensors(model)}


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
    def gives(name, expected):
        is_random = any(re.match("Random|Bernoulli", node.op_type) for node in all_nodes(cases[name][0].graph))
        return all(is_right(*pair, is_random) for pair in zip(outcomes[name].results, expected, strict=True))

    def by_its_parts(name):
        """An expanded test has the results of the whole operator, which its parts may round away."""
        model, inputs, _ = cases[name]
        feed = {value.name: array for value, array in zip(model.graph.input, inputs, strict=True)}
        return ReferenceEvaluator(model).run(None, feed)

    missed = [name for name in cases if not outcomes[name].refusal and not gives(name, cases[name][2])]
    assert [name for name in missed if "expanded" not in name or not gives(name, by_its_parts(name))] == []


def test_most_are_evaluated(node_tests, outcomes):
    evaluated = sum(not outcome.refusal for outcome in outcomes.values())
    print(f"{evaluated} of {len(node_tests)}")
    assert evaluated > 0.85 * len(node_tests)


def test_a_refusal_names_its_operator(cases, outcomes):
    for name, outcome in outcomes.items():
        operators = "|".join(node.op_type for node in all_nodes(cases[name][0].graph))
        assert not outcome.refusal or re.search(rf"({operators})( `|:)", outcome.refusal), name


def test_inferred_types_are_true(outcomes):
    assert {name: outcome.false_claims for name, outcome in outcomes.items() if outcome.false_claims} == {}


def test_inferred_types_are_true_of_symbolic_sizes(cases):
    freed = evaluate_all([(*with_free_sizes(model, inputs), outputs) for model, inputs, outputs in cases.values()])
    assert {name: each.false_claims for name, each in zip(cases, freed, strict=True) if each.false_claims} == {}
