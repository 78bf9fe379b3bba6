"""ONNX's own backend tests, through `regraft opt`: the valid stay valid, and what ONNX Runtime runs stays equal."""

import onnx
import pytest
from onnx import numpy_helper

from tests.harness import (
    BACKEND_TESTS,
    NODE_TESTS,
    assert_close,
    assert_same_interface,
    free_inputs,
    optimise,
    session,
)

CASES = NODE_TESTS + [
    case
    for group in ("simple", "pytorch-converted", "pytorch-operator")
    for case in sorted((BACKEND_TESTS / group).iterdir())
]


READERS = {
    "tensor_type": (onnx.TensorProto, numpy_helper.to_array),
    "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
    "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
}


def runtime_results(model, case):
    inputs = {}
    for position, value in enumerate(free_inputs(model)):
        message, convert = READERS[value.type.WhichOneof("value")]
        inputs[value.name] = convert(message.FromString((case / f"test_data_set_0/input_{position}.pb").read_bytes()))
    return session(model).run(None, inputs)


def versions(model):
    return model.ir_version, [(entry.domain, entry.version) for entry in model.opset_import]


def attempt(function, *arguments):
    """The checker and the runtime have no common base for their errors."""
    try:
        return [function(*arguments)]
    except Exception:
        return []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_node_test(case):
    before = onnx.load(case / "model.onnx")
    after = optimise(case / "model.onnx").model
    assert_same_interface(before, after)
    assert versions(after) == versions(before)
    if attempt(onnx.checker.check_model, before, True):
        onnx.checker.check_model(after, True)
    is_random = any(word in case.name for word in ("bernoulli", "training_dropout"))
    for expected in [] if is_random else attempt(runtime_results, before, case):
        assert_close(runtime_results(after, case), expected, tolerance=1e-3)
