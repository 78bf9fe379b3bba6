"""The emulator's matrix layouts, judged by products that Triton compiles. It needs no GPU for that.

Our kernels and the emulator could share a wrong idea of which lane holds which element. Triton's run on real GPUs.
"""

import re

import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

from tests.backends.rocm.amd.hip import device

SIDE, DEPTH, WAVES = 64, 64, 2
TYPES = {
    "fp32": np.float32,
    "fp16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "i8": np.int8,
    "fp8e4b8": ml_dtypes.float8_e4m3fnuz,
    "fp8e5b16": ml_dtypes.float8_e5m2fnuz,
    "fp8e4nv": ml_dtypes.float8_e4m3fn,
    "fp8e5": ml_dtypes.float8_e5m2,
}
# The architecture, the operands' types, and the instruction that Triton must choose.
PRODUCTS = [
    line.split()
    for line in """
    gfx90a  fp32     fp32     v_mfma_f32_16x16x4f32
    gfx90a  fp32     fp32     v_mfma_f32_32x32x2f32
    gfx90a  fp16     fp16     v_mfma_f32_16x16x16f16
    gfx90a  fp16     fp16     v_mfma_f32_32x32x8f16
    gfx90a  bf16     bf16     v_mfma_f32_16x16x16bf16_1k
    gfx90a  bf16     bf16     v_mfma_f32_32x32x8bf16_1k
    gfx90a  i8       i8       v_mfma_i32_16x16x16i8
    gfx90a  i8       i8       v_mfma_i32_32x32x8i8
    gfx942  fp32     fp32     v_mfma_f32_16x16x4_f32
    gfx942  fp32     fp32     v_mfma_f32_32x32x2_f32
    gfx942  fp16     fp16     v_mfma_f32_16x16x16_f16
    gfx942  fp16     fp16     v_mfma_f32_32x32x8_f16
    gfx942  bf16     bf16     v_mfma_f32_16x16x16_bf16
    gfx942  bf16     bf16     v_mfma_f32_32x32x8_bf16
    gfx942  i8       i8       v_mfma_i32_16x16x32_i8
    gfx942  i8       i8       v_mfma_i32_32x32x16_i8
    gfx942  fp8e4b8  fp8e4b8  v_mfma_f32_16x16x32_fp8_fp8
    gfx942  fp8e5b16 fp8e5b16 v_mfma_f32_16x16x32_bf8_bf8
    gfx942  fp8e4b8  fp8e5b16 v_mfma_f32_16x16x32_bf8_fp8
    gfx942  fp8e5b16 fp8e4b8  v_mfma_f32_16x16x32_fp8_bf8
    gfx942  fp8e4b8  fp8e4b8  v_mfma_f32_32x32x16_fp8_fp8
    gfx942  fp8e5b16 fp8e5b16 v_mfma_f32_32x32x16_bf8_bf8
    gfx1100 fp16     fp16     v_wmma_f32_16x16x16_f16
    gfx1100 bf16     bf16     v_wmma_f32_16x16x16_bf16
    gfx1100 i8       i8       v_wmma_i32_16x16x16_iu8
    gfx1201 fp16     fp16     v_wmma_f32_16x16x16_f16
    gfx1201 bf16     bf16     v_wmma_f32_16x16x16_bf16
    gfx1201 i8       i8       v_wmma_i32_16x16x16_iu8
    gfx1201 fp8e4nv  fp8e4nv  v_wmma_f32_16x16x16_fp8_fp8
    gfx1201 fp8e5    fp8e5    v_wmma_f32_16x16x16_bf8_bf8
    gfx1201 fp8e4nv  fp8e5    v_wmma_f32_16x16x16_bf8_fp8
    gfx1201 fp8e5    fp8e4nv  v_wmma_f32_16x16x16_fp8_bf8
    """.strip().splitlines()
]


def product(y, a, b, c, side: tl.constexpr, depth: tl.constexpr):
    lines, steps = tl.arange(0, side), tl.arange(0, depth)
    left = tl.load(a + lines[:, None] * depth + steps[None, :])
    right = tl.load(b + lines[None, :] * depth + steps[:, None])
    square = lines[:, None] * side + lines[None, :]
    before = tl.load(c + square)
    tl.store(y + square, tl.dot(left, right, before, input_precision="ieee", out_dtype=before.dtype))


@pytest.mark.parametrize(("architecture", "left", "right", "instruction"), PRODUCTS)
def test_a_product_by_triton_is_right(architecture, left, right, instruction, tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "0")
    monkeypatch.setenv("AMDGCN_USE_BUFFER_OPS", "0")  # They are not modelled.
    result, lanes = "i32" if left == "i8" else "fp32", 64 if "mfma" in instruction else 32
    sizes = {"side": SIDE, "depth": DEPTH}
    signature = {"y": f"*{result}", "a": f"*{left}", "b": f"*{right}", "c": f"*{result}"}
    aligned = {(at,): [["tt.divisibility", 16]] for at in range(4)}
    source = triton.compiler.ASTSource(
        triton.jit(product), signature | dict.fromkeys(sizes, "constexpr"), sizes, aligned
    )
    options = {"num_warps": WAVES, "matrix_instr_nonkdim": 32 if "_32x32" in instruction else 16}
    kernel = triton.compile(source, GPUTarget("hip", architecture, lanes), options)
    assert set(re.findall(r"v_(?:mfma|wmma)\w+", kernel.asm["amdgcn"])) == {instruction}

    # Small integers, so that the sums are exact in any order.
    random = np.random.default_rng(0)
    a, b = (random.integers(-7, 8, (SIDE, DEPTH)) for _ in range(2))
    c = random.integers(-99, 100, (SIDE, SIDE)).astype(np.int32 if left == "i8" else np.float32)
    # Triton adds two arguments of its own, for scratch memory.
    arguments = [a.astype(TYPES[left]), b.astype(TYPES[right]), c, 0, 0]
    with device(architecture) as hip:
        y = hip.run(
            kernel.asm["hsaco"], c, *arguments, name="product", threads=WAVES * lanes, lds=kernel.metadata.shared
        )
        np.testing.assert_array_equal(y, a @ b.T + c)
        assert hip.counts["matrix_macs"] == SIDE * SIDE * DEPTH
