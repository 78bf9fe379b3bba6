"""Weights that are quantised in blocks, or to 4 bits, which kernels widen in their registers."""

import json

import ml_dtypes
import numpy as np
import onnx
import pytest

from tests.backends.rocm.cases import GPU, run, write
from tests.backends.rocm.operators_test import SOME_DEVICES, assert_like_onnx_runtime, case, floats, integers
from tests.harness import assert_close, optimise, regraft, session

u8, f16, f32 = np.uint8, np.float16, np.float32
FORMATS = {"int4": ml_dtypes.int4, "uint4": ml_dtypes.uint4, "int8": np.int8, "fp8": ml_dtypes.float8_e4m3fn}


def steps(name, *shape):
    if name == "fp8":
        return floats(*shape, scale=4).astype(FORMATS[name])
    limits = ml_dtypes.iinfo(FORMATS[name])
    return integers(np.int16, *shape, low=limits.min, high=limits.max + 1).astype(FORMATS[name])


def blocked(name, rows, depth, columns, block=32, dtype=f32, has_zero=False):
    """A product with the DequantizeLinear of a matrix."""
    blocks = -(-depth // block)
    values = {"x": floats(rows, depth).astype(dtype), "W": steps(name, depth, columns)}
    values["S"] = floats(blocks, columns, scale=0.02).astype(dtype)
    if has_zero:
        values["Z"] = steps(name, blocks, columns)
    inputs = "W, S, Z" if has_zero else "W, S"
    return case(f"w = DequantizeLinear<axis = 0, block_size = {block}>({inputs})  y = MatMul(x, w)", **values)


def packed(bits, rows, depth, columns, block=32, dtype=f32, zero=None, has_bias=False):
    """A MatMulNBits, whose zero points are of the type `zero`."""
    blocks = -(-depth // block)
    values = {
        "x": floats(*rows, depth).astype(dtype),
        "W": integers(u8, columns, blocks, block * bits // 8),
        "S": floats(columns * blocks, scale=0.02).astype(dtype),
    }
    if zero:
        values["Z"] = integers(u8, columns, -(-blocks * bits // 8)) if zero is u8 else floats(columns, blocks) + 8
    if has_bias:
        values["B"] = floats(columns).astype(dtype)
    inputs = "x, W, S" + (f", {'Z' if zero else ''}, , B" if has_bias else ", Z" if zero else "")
    options = f"K = {depth}, N = {columns}, bits = {bits}, block_size = {block}"
    made = case(f"y = com.microsoft.MatMulNBits<{options}>({inputs})", **values)
    made.model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return made


def test_dequantised_blocks_match():
    shared = {"W": steps("int4", 9, 64), "S": floats(9, 4), "x": floats(3, 64)}
    rows = "w = DequantizeLinear<axis = 1, block_size = 16>(W, S)"
    assert_like_onnx_runtime(
        [
            blocked("int4", 1, 128, 24),
            blocked("uint4", 40, 96, 48, has_zero=True),
            blocked("int4", 3, 75, 7, block=16, has_zero=True),
            blocked("int8", 2, 128, 24, has_zero=True),
            blocked("int8", 33, 70, 20),
            case(f"{rows}  y = Gemm<transB = 1>(x, w)  z = Gather(w, i)", "y z", **shared, i=[8, 0]),
            case("w = DequantizeLinear(W, S)  y = MatMul(x, w)", W=steps("uint4", 33, 5), S=floats(5), x=floats(2, 33)),
            case("y = DequantizeLinear<block_size = 2>(w, s)", w=steps("int8", 2, 5, 3), s=floats(2, 3, 3)),
        ]
    )


def test_blocks_of_fp8_match_numpy():
    """ONNX Runtime has none."""
    cases = [blocked("fp8", rows, 96, 24) for rows in (1, 40)]
    for results in run(cases, SOME_DEVICES):
        for one, (actual,) in zip(cases, results, strict=True):
            weights, scales = map(onnx.numpy_helper.to_array, one.model.graph.initializer)
            assert_close(actual, one.inputs[0] @ (weights.astype(f32) * scales.repeat(32, axis=0)), 1e-5)


def test_packed_products_match():
    cases = [
        packed(4, [1], 128, 24),
        packed(4, [2, 20], 96, 48, zero=u8, has_bias=True),
        packed(4, [3], 75, 7, block=16, zero=u8),
        packed(4, [2], 64, 8, zero=f32),
        packed(8, [1], 128, 24, has_bias=True),
        packed(8, [40], 96, 20, zero=u8),
        packed(2, [2], 160, 8),
    ]
    assert_like_onnx_runtime(cases)
    for one, (reference,) in zip(cases, next(run(cases, [["--device", "reference"]])), strict=True):
        assert_close(reference, session(one.model).run(None, {"x": one.inputs[0]})[0], 1e-5)


def test_packed_products_of_halves_match():
    assert_like_onnx_runtime([packed(4, [rows], 128, 32, dtype=f16, zero=u8) for rows in (1, 48)], tolerance=4e-3)


@pytest.mark.skipif(bool(GPU), reason="the emulator counts the bytes")
def test_a_thin_product_moves_little_but_its_packed_weights():
    depth, columns = 1024, 64
    for one in (packed(4, [1], depth, columns, dtype=f16), blocked("int4", 1, depth, columns, dtype=f16)):
        (results,) = run([one], SOME_DEVICES[1:])
        assert len(results.launches) == 1
        assert results.counts["global_written_bytes"] == 2 * columns
        # Each column reads the activations, at 2 bytes each, and under a byte for each weight, its scale included.
        assert results.counts["global_read_bytes"] < 3 * depth * columns


@pytest.mark.parametrize("rows", [1, 512])
def test_no_widened_weight_is_stored_even_for_a_blas(rows, tmp_path):
    depth = columns = 512
    forms = [
        (packed(4, [rows], depth, columns, dtype=f16, zero=u8), 4),
        (blocked("int4", rows, depth, columns, dtype=f16), 4),
        (blocked("fp8", rows, depth, columns, dtype=f16), 8),
    ]
    for one, bits in forms:
        regraft("compile", write([one], tmp_path), "--arch", "gfx942", "--blas", "on", "-o", tmp_path / "out")
        plan = json.loads((tmp_path / "out/plan.json").read_text())
        assert ["launch" in step for step in plan["steps"]] == [True]
        assert plan["memory_bytes"] < 2 * rows * (depth + columns) + 1.25 * depth * columns * bits / 8


def test_a_dialect_of_the_same_domain_leaves_the_packed_product_known(tmp_path):
    (tmp_path / "own.rules").write_text(
        """use onnx;
        dialect microsoft(domain: "com.microsoft") { op Gelu(x: T) -> (y: T) { pure; same_shape; } }
        lossy rule rectify { microsoft.Gelu(x) => Relu(x); }"""
    )
    one = packed(4, [2], 32, 4)
    graph = one.model.graph
    graph.node.append(onnx.helper.make_node("Gelu", ["y"], ["z"], domain="com.microsoft"))
    graph.output[0].name = "z"
    own = ["--rules", tmp_path / "own.rules", "--lossy"]
    assert optimise(one.model, *own).operators == {"MatMulNBits": 1, "Relu": 1}
    regraft("compile", write([one], tmp_path), *own, "--arch", "gfx942", "-o", tmp_path / "out")
