"""The rules for casts and fp8, bit for bit against ONNX Runtime."""

import itertools

import numpy as np
import onnx
import pytest
from onnx import TensorProto as T
from onnx import helper

from tests.harness import optimise, session

FP8 = [T.FLOAT8E4M3FN, T.FLOAT8E4M3FNUZ, T.FLOAT8E5M2, T.FLOAT8E5M2FNUZ]
FLOATS = [T.FLOAT16, T.BFLOAT16, T.FLOAT, T.DOUBLE, *FP8]
INTEGERS = [T.BOOL, T.INT8, T.UINT8, T.INT16, T.UINT16, T.INT32, T.UINT32, T.INT64]


def model_of(nodes, source, outputs):
    def declare(name, element):
        return helper.make_tensor_value_info(name, element, ["n"])

    graph = helper.make_graph(nodes, "g", [declare("x", source)], [declare(name, T.DOUBLE) for name in outputs])
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])


def cast(source, target, to, saturate=1):
    return helper.make_node("Cast", [source], [target], to=to, saturate=saturate if to in FP8 else 1)


def same_bits(left, right):
    return np.array_equal(left, right, equal_nan=True) and (np.signbit(left) == np.signbit(right))[left == 0].all()


@pytest.mark.parametrize("source", FLOATS + INTEGERS)
def test_no_chain_of_casts_changes_a_value(source):
    random = np.random.default_rng(0)
    if source in FLOATS:
        data = np.r_[
            0.0, -0.0, np.inf, -np.inf, np.nan, random.normal(0, 1, 500) * 2.0 ** random.integers(-20, 20, 500)
        ]
    else:
        data = np.r_[0, 1, -1, random.integers(-(2**62), 2**62, 500) >> random.integers(0, 62, 500)]
    nodes, outputs = [cast("x", "first", source, saturate=0), helper.make_node("Identity", ["first"], ["start"])], []
    for middle, target, saturate in itertools.product(FLOATS + INTEGERS, FLOATS + INTEGERS, [0, 1]):
        # What a float out of range becomes as an integer is undefined.
        is_wide = source not in INTEGERS[:3]
        if is_wide and any(a in FLOATS and b in INTEGERS[1:] for a, b in [(source, middle), (middle, target)]):
            continue
        name = f"{middle}_{target}_{saturate}"
        nodes += [cast("start", name + "a", middle, saturate), cast(name + "a", name + "b", target, saturate)]
        nodes.append(cast(name + "b", name, T.DOUBLE))
        outputs.append(name)
    before = model_of(nodes, T.DOUBLE if source in FLOATS else T.INT64, outputs)
    result = optimise(before)
    assert result.report["rules"]["nested_convert"] > 0
    pairs = zip(
        outputs, session(before).run(None, {"x": data}), session(result.model).run(None, {"x": data}), strict=True
    )
    assert [name for name, left, right in pairs if not same_bits(left, right)] == []


def test_lossy_collapses_any_chain():
    chain = [T.INT32, T.FLOAT16, T.UINT8, T.FLOAT8E5M2, T.FLOAT] * 20 + [T.DOUBLE]
    nodes = [cast(f"v{at}" if at else "x", f"v{at + 1}", to) for at, to in enumerate(chain)]
    assert optimise(model_of(nodes, T.FLOAT, [f"v{len(chain)}"]), "--lossy").operators == {"Cast": 1}


@pytest.mark.parametrize("fp8", FP8)
@pytest.mark.parametrize("options", [[], ["--rules", "upcast_fp8", "--set", "upcast_fp8.unsupported=Add,Mul"]])
def test_fp8_arithmetic_becomes_valid_and_rounds_after_each_operator(fp8, options):
    nodes = [
        cast("x", "a", fp8),
        helper.make_node("Mul", ["a", "a"], ["b"]),
        helper.make_node("Add", ["b", "a"], ["c"]),
    ]
    model = optimise(model_of([*nodes, cast("c", "y", T.DOUBLE)], T.FLOAT, ["y"]), *options).model
    onnx.checker.check_model(model, full_check=True)

    def rounded(values):
        return values.astype(helper.tensor_dtype_to_np_dtype(fp8)).astype(np.float32)

    x = np.linspace(-9, 9, 200, dtype=np.float32)
    a = rounded(x)
    np.testing.assert_array_equal(session(model).run(None, {"x": x})[0], rounded(rounded(a * a) + a))
