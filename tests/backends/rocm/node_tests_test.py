"""ONNX's own node tests, for every operator that has a kernel or is lowered to some that do."""

import copy
import re
from collections import defaultdict

import numpy as np
import onnx
import pytest
from onnx import TensorProto

from tests.backends.rocm.cases import DEVICES, EMULATED, GPU, Case, mismatches, run, write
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
REFUSED = re.compile(
    "argmax_2d_precomputed_strides|downsample_scales_.*_align_corners|qlinearconv|pad_is_1_ceil_mode_is_True"
)


# They expect the numbers that NumPy's generator draws.
DRAWN = re.compile("bernoulli|training_dropout(?!_zero_ratio)")


def load_cases():
    for folder in NODE_TESTS:
        if DRAWN.search(folder.name):
            continue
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
        assert mismatches(cases, actual, expected, check) == {}, actual.device


@pytest.mark.parametrize("case", [case for case, _ in CASES if REFUSED.search(case.name)], ids=lambda case: case.name)
def test_other_forms_are_refused(case, tmp_path):
    refusal = regraft("run", write([case], tmp_path), "--device", "host", "--inputs", tmp_path, status=1)
    assert f"\n  {case.model.graph.node[0].op_type}" in refusal.stderr


# The reference refuses these on integers, and the first case of Mod on floats.
REAL = {"Gemm", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMean", "Resize", "Shrink"}
# The reference lacks these operators or rounds within them, or their other types do not follow from the first input's.
NOT_RETYPED = re.compile("col2im|dft|gridsample|stft|affine_grid|bitcast|dequantize|qlinear")


def retyped(case):
    """The case in each other element type that the operator's first input allows."""
    (node,) = case.model.graph.node
    schema = onnx.defs.get_schema(node.op_type, case.model.opset_import[0].version)
    variable = schema.inputs[0].type_str
    ports = [schema.inputs[min(at, len(schema.inputs) - 1)] for at, name in enumerate(node.input) if name]
    allowed = {rule.type_param_str: rule.allowed_type_strs for rule in schema.type_constraints}.get(variable, [])
    for element in sorted(TYPES):
        dtype = onnx.helper.tensor_dtype_to_np_dtype(element)
        is_integer = dtype.kind in "iu"
        is_refused = node.op_type in (REAL if dtype.kind in "biu" else {"Mod"})
        if is_refused or f"tensor({TensorProto.DataType.Name(element).lower()})" not in allowed:
            continue
        model, inputs = copy.deepcopy(case.model), list(case.inputs)
        for at, port in enumerate(ports):
            if port.type_str == variable:
                model.graph.input[at].type.tensor_type.elem_type = element
                small = np.arange(inputs[at].size).reshape(inputs[at].shape) * 3 % 4 + 1
                inputs[at] = np.asarray(small if is_integer else inputs[at]).astype(dtype)
        for output in model.graph.output:
            output.type.Clear()
        yield Case(f"{case.name}_{dtype}", model, inputs)


def test_every_element_type_matches_the_reference():
    firsts = {case.model.graph.node[0].op_type: case for case, _ in reversed(CASES) if not REFUSED.search(case.name)}
    by_opset = defaultdict(list)
    for case in firsts.values():
        if case.inputs and len(case.model.graph.node) == 1 and not NOT_RETYPED.search(case.name):
            by_opset[case.model.opset_import[0].version] += retyped(case)
    for cases in filter(None, by_opset.values()):
        expected, *others = run(cases, [["--device", "reference"], DEVICES[0], *([] if GPU else EMULATED)])
        for actual in others:
            assert mismatches(cases, actual, expected, check) == {}, actual.device
