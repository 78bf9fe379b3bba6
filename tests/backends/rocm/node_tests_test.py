"""ONNX's own node tests, for every operator that has a kernel or is lowered to some that do."""

import re
from collections import defaultdict

import numpy as np
import onnx
import pytest
from onnx import TensorProto

from tests.backends.rocm.cases import DEVICES, Case, mismatches, run, write
from tests.harness import NODE_TESTS, ROOT, read_test_data, regraft

# The manual's list is the one that is tested.
MANUAL = (ROOT / "docs/backend.md").read_text().split("## Operators")[1].split("\n## ")[0]
OPERATORS = set(re.findall(r"\b[A-Z]\w+", " ".join(re.findall(r"^\|[^|]*\|([^|]*)\|", MANUAL, re.MULTILINE)[2:])))
TYPES = {
    getattr(TensorProto, name)
    for name in [
        "DOUBLE",
        "FLOAT",
        "FLOAT16",
        "BFLOAT16",
        "FLOAT8E4M3FN",
        "FLOAT8E4M3FNUZ",
        "FLOAT8E5M2",
        "FLOAT8E5M2FNUZ",
        "BOOL",
        "INT8",
        "INT16",
        "INT32",
        "INT64",
        "UINT8",
        "UINT16",
        "UINT32",
        "UINT64",
    ]
}
# The forms that the manual says are refused.
REFUSED = re.compile(r"maxpool_with_argmax|training|downsample_scales_.*_align_corners")


def load_cases():
    for folder in NODE_TESTS:
        model = onnx.load(folder / "model.onnx")
        types = {value.type.tensor_type.elem_type for value in [*model.graph.input, *model.graph.output]}
        if "_expanded" not in folder.name and types <= TYPES and {n.op_type for n in model.graph.node} <= OPERATORS:
            data = folder / "test_data_set_0"
            yield Case(folder.name, model, read_test_data(data, "input")), read_test_data(data, "output")


CASES = list(load_cases())
BY_OPSET = defaultdict(list)
for case, outputs in CASES:
    if not REFUSED.search(case.name):
        BY_OPSET[case.model.opset_import[0].version].append((case, outputs))


def check(actual, expected):
    """With the tolerances of ONNX's own runner, widened to a few units in the last place of a 16-bit float."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind in "biu":
        np.testing.assert_array_equal(actual, expected)
    else:
        tolerance = {"float16": 4e-3, "bfloat16": 2**-6}.get(expected.dtype.name, 1e-3)
        np.testing.assert_allclose(actual.astype(np.float64), expected.astype(np.float64), rtol=tolerance, atol=1e-6)


@pytest.mark.parametrize("opset", sorted(BY_OPSET))
def test_results_are_the_expected_ones(opset):
    cases, expected = zip(*BY_OPSET[opset], strict=True)
    for actual in run(cases, DEVICES):
        assert mismatches(cases, actual, expected, check) == {}


@pytest.mark.parametrize("case", [case for case, _ in CASES if REFUSED.search(case.name)], ids=lambda case: case.name)
def test_other_forms_are_refused(case, tmp_path):
    refusal = regraft("run", write([case], tmp_path), "--device", "host", "--inputs", tmp_path, status=1)
    assert f"\n  {case.model.graph.node[0].op_type}" in refusal.stderr
