"""The kernels that the host runs also compile with hipRTC, and keep everything in registers."""

import json
import re

import pytest

from tests.backends.rocm.cases import text_case, write
from tests.backends.rocm.kernels_test import CORNERS, FUSED
from tests.backends.rocm.random_graphs import random_case
from tests.harness import regraft

# EF_AMDGPU_MACH in an ELF header's flags.
MACHINES = {"gfx90a": 0x3F, "gfx942": 0x4C, "gfx1100": 0x41, "gfx1201": 0x4E}
MATH = [
    "Acos",
    "Acosh",
    "Asin",
    "Asinh",
    "Atan",
    "Atanh",
    "Cos",
    "Cosh",
    "Sin",
    "Sinh",
    "Tan",
    "Tanh",
    "Erf",
    "Exp",
    "Log",
    "Sqrt",
    "Round",
    "Gelu",
    "Mish",
    "Selu",
]
FP8 = ["float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz"]


def all_kinds_of_kernel():
    texts = [text for _, text in FUSED.values()] + list(CORNERS.values())
    for element in ("float", "double"):
        calls = " ".join(f"v{at + 1} = {name}(v{at})" for at, name in enumerate(MATH))
        texts.append(
            f"({element}[64] v0) => ({element}[64] y) {{ {calls}  a = Pow(v20, v0)  y = Mod<fmod = 1>(a, v0) }}"
        )
    for element in [*FP8, "bfloat16"]:
        texts.append(f"({element}[32,32] x) => ({element}[32,32] y) {{ a = Mul(x, x)  y = MatMul(a, x) }}")
    texts += [
        "(float16[32768,4096] x, float16[4096] w) => (float16[32768,4096] y) { y = LayerNormalization(x, w, w) }",
        "(double[4096,8192] x) => (double[4096,8192] y) { y = Softmax(x) }",
        "(uint8[70000,70000] x) => (uint8[70000,70000] y) { y = Transpose(x) }",
    ]
    return [text_case(f"text_{at}", text, opset=21, inputs=[]) for at, text in enumerate(texts)] + [
        random_case(seed) for seed in range(30)
    ]


@pytest.mark.parametrize("architecture", MACHINES)
def test_kernels_compile_with_no_scratch_memory(architecture, tmp_path):
    regraft(
        "compile",
        write(all_kinds_of_kernel(), tmp_path),
        "--arch",
        architecture,
        "--blas",
        "off",
        "-o",
        tmp_path / "out",
    )
    code = (tmp_path / "out/kernels.hsaco").read_bytes()
    assert (code[:4], code[48]) == (b"\x7fELF", MACHINES[architecture])
    kernels = {step["launch"]["kernel"] for step in json.loads((tmp_path / "out/plan.json").read_text())["steps"]}
    assert all(f"{kernel}.kd".encode() in code for kernel in kernels)
    # The metadata is MessagePack, in which a 0 after a key is that one byte.
    for key in (rb"\.private_segment_fixed_size", rb"\.vgpr_spill_count"):
        assert re.findall(key + rb"(.)", code, re.DOTALL) == [b"\0"] * len(kernels)
