"""What is fused, how memory is read, and the corners that random graphs do not reach."""

import json
import re

import ml_dtypes
import numpy as np
import pytest
from onnx import helper

from tests.backends.rocm.cases import DEVICES, mismatches, run, text_case, write
from tests.harness import assert_close, regraft

NARROW = [np.dtype(getattr(ml_dtypes, f"float8_{name}")) for name in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz")]
NARROW += [np.dtype(np.float16), np.dtype(ml_dtypes.bfloat16)]


def compiled(folder, text, *options, opset=23):
    """The plan, and the kernels without what comes before them."""
    regraft(
        "compile",
        write([text_case("case", text, opset, inputs=[])], folder),
        "--arch",
        "host",
        "-o",
        folder / "out",
        *options,
    )
    source = (folder / "out/kernels.hip").read_text()
    return json.loads((folder / "out/plan.json").read_text()), source[source.find("\nKERNEL(") :]


FUSED = {
    "softmax": ("rows", "(float16[9,512] x) => (float16[9,512] y) { a = Neg(x)  y = Softmax(a) }"),
    "residual and layer norm, with the sum kept": (
        "rows",
        """(float16[9,768] x, float16[9,768] r, float16[768] w) => (float16[9,768] a, float16[9,768] y) {
            a = Add(x, r)  y = LayerNormalization(a, w, w) }""",
    ),
    "a chain of views": (
        "map",
        """(float16[4,6,16] x, int64[3] i, float16[3,4,16] r) => (float16[8,2,40] y)
            <int64[2] p = {8, 0}, int64[1] last = {2},
            int64[3] s = {8, 2, 40}, int64[4] q = {0, 0, 1, 0}, int64[2] two = {0, 1}> {
            a = Gather<axis = 1>(x, i)  b = Transpose<perm = [1, 0, 2]>(a)  c = Concat<axis = 2>(b, r)
            d = Pad(c, p, "", last)  e = Pad(d, q, "", two)  y = Reshape(e, s) }""",
    ),
    "transposition": (
        "transpose",
        "(float16[40,24] x, float16[24,40] r) => (float16[24,40] y) { a = Transpose(x)  y = Add(a, r) }",
    ),
}


@pytest.mark.parametrize("name", FUSED)
def test_is_one_kernel_with_accesses_of_16_bytes(name, tmp_path):
    kind, text = FUSED[name]
    plan, source = compiled(tmp_path, text)
    assert [step["launch"]["kernel"] for step in plan["steps"]] == [f"{kind}_0"]
    assert "load<8>" in source
    assert not re.search(r"const f16 v\d+ = in\d+\[|out\d+\[", source)


def test_a_generated_product_takes_its_bias_and_activation(tmp_path):
    text = """(float[1,8,9,9] x, float[16,8,3,3] w, float[16] b) => (float[1,16,7,7] y) {
        a = Conv(x, w, b)  y = Relu(a) }"""
    assert [step["launch"]["kernel"] for step in compiled(tmp_path, text)[0]["steps"]] == ["product_0"]


def test_a_blas_reads_transposed_and_sliced_operands_in_place(tmp_path):
    text = """(float[3,16,24] x, float[3,40,32] w) => (float[3,24,40] y)
        <int64[1] s = {8}, int64[1] e = {24}, int64[1] k = {2}> {
        a = Transpose<perm = [0, 2, 1]>(x)  b = Slice(w, s, e, k)
        c = Transpose<perm = [0, 2, 1]>(b)  y = MatMul(a, c) }"""
    (step,) = compiled(tmp_path, text, "--blas", "on")[0]["steps"]
    assert step["gemm"]["right"] == {"start": 8, "pitch": 32, "batch_stride": 1280, "column_major": True}


def test_large_products_on_one_input_become_one(tmp_path):
    weights = ", ".join(f"float[128,64] w{at} = {{{', '.join([str(at + 2)] * 8192)}}}" for at in range(3))
    text = f"""(float[16,128] x) => (float[16,64] y) <{weights}> {{
        q = MatMul(x, w0)  k = MatMul(x, w1)  v = MatMul(x, w2)  y = Max(q, k, v) }}"""
    product, _ = compiled(tmp_path, text, "--blas", "on")[0]["steps"]
    assert product["gemm"]["columns"] == 192


def test_equal_layers_share_a_kernel_and_their_memory(tmp_path):
    layers = " ".join(f"m{at} = MatMul(v{at}, w)  v{at + 1} = Tanh(m{at})" for at in range(20))
    plan, source = compiled(tmp_path, f"(float[64,64] v0, float[64,64] w) => (float[64,64] v20) {{ {layers} }}")
    assert (len(plan["steps"]), source.count("KERNEL(")) == (20, 1)
    assert plan["memory_bytes"] == 5 * 64 * 64 * 4


def same_values(actual, expected):
    assert actual.dtype == expected.dtype
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    np.testing.assert_array_equal(actual, expected)
    np.testing.assert_array_equal(np.signbit(actual[expected == 0]), np.signbit(expected[expected == 0]))


def assert_like_reference(cases, check):
    expected, *others = run(cases, [["--device", "reference"], *DEVICES])
    for actual in others:
        assert mismatches(cases, actual, expected, check) == {}


def cast_case(values, target, saturate=1):
    names = [
        helper.tensor_dtype_to_string(helper.np_dtype_to_tensor_dtype(np.dtype(t))) for t in (values.dtype, target)
    ]
    source, result = (f"{name.split('.')[1].lower()}[{values.size}]" for name in names)
    to = helper.np_dtype_to_tensor_dtype(np.dtype(target))
    text = f"({source} x) => ({result} y) {{ y = Cast<to = {to}, saturate = {saturate}>(x) }}"
    return text_case(f"{source}_{result}_{saturate}", text, opset=24, inputs=[values])


def test_casts_round_exactly_as_the_reference():
    """From every value of each narrow type, and to each from every tie and its two neighbours."""
    patterns = (np.arange(1 << 20, dtype=np.uint32) << 12)[np.r_[0 : 1 << 20 : 8, 1 : 1 << 20 : 62]]
    floats = np.concatenate([patterns - 1, patterns, patterns + 1]).view(np.float32)
    cases = [cast_case(np.arange(256**t.itemsize).astype(f"u{t.itemsize}").view(t), np.float32) for t in NARROW]
    cases += [cast_case(floats, narrow, saturate) for narrow in NARROW for saturate in (0, 1)]
    with np.errstate(invalid="ignore"):
        assert_like_reference(cases, same_values)


def test_rounding_between_fused_operators_is_kept():
    cases = [
        text_case(
            name, f"({name}[999] x, {name}[999] y) => ({name}[999] z) {{ a = Mul(x, y)  b = Add(a, x)  z = Div(b, y) }}"
        )
        for name in ("float", "float16", "bfloat16", "float8e4m3fn", "float8e5m2", "float8e4m3fnuz", "float8e5m2fnuz")
    ]
    assert_like_reference(cases, same_values)


def chain(kind, length, link):
    links = " ".join(link.format(x=f"v{at}", y=f"v{at + 1}") for at in range(length))
    return f"({kind} v0) => ({kind} v{length}) {{ {links} }}"


CORNERS = {
    "a row that outgrows registers": "(float[2,20001] x) => (float[2,20001] y) { y = Softmax(x) }",
    "many rows, kept over several steps": "(float[2100,516] x) => (float[2100,516] y) { y = LogSoftmax(x) }",
    "few long columns": "(float[3000,3] x) => (float[3] y) <int64[1] a = {0}> { y = ReduceSum<keepdims = 0>(x, a) }",
    "one long row": "(float[512,1024] x) => (float[1,1] y) { y = ReduceMax(x) }",
    "a search across wavefronts": "(double[3,700] x) => (int64[3,1] y) { y = ArgMax<axis = 1>(x) }",
    "narrow integers across wavefronts": "(int8[3,300] x) => (int8[3,1] y) <int64[1] a = {1}> { y = ReduceMin(x, a) }",
    "an empty batch": """(float[0,4,2,2] x, float[4] s) => (float[0,4,2,2] y) {
        a = Softmax(x)  y = GroupNormalization<num_groups = 2>(a, s, s) }""",
    "large tiles": "(float[2,510,20] x, float[20,530] w) => (float[2,510,530] y) { y = MatMul(x, w) }",
    "deep slices": "(double[40,300] x, double[300,33] w) => (double[40,33] y) { y = MatMul(x, w) }",
    "integer products": "(int64[33,17] x, int64[17,9] w) => (int64[33,9] y) { y = MatMul(x, w) }",
    "several steps to a thread": "(bool[1048581] x) => (bool[1048581] y) { y = Not(x) }",
    "a chain deeper than a kernel": chain("float[5]", 3000, "{y} = Sin({x})"),
    "values that are read in two orders": chain("float[4,4]", 60, "t{x} = Transpose({x})  {y} = Max({x}, t{x})"),
}


def test_corners_match_the_reference():
    assert_like_reference([text_case(name, text) for name, text in CORNERS.items()], assert_close)


def test_a_mean_of_integers_does_not_overflow():
    text = "(int32[4] x) => (int32[1] y) { y = ReduceMean(x) }"
    for [[mean]] in run([text_case("case", text, inputs=[np.full(4, 2**30, np.int32)])], DEVICES):
        assert mean == 2**30


def test_indices_pass_32_bits():
    text = """(float[1000003] x) => (float[9] y)
        <int64[1] times = {9000}, int64[1] start = {5}, int64[1] end = {9000027000},
        int64[1] axis = {0}, int64[1] step = {1000000007}>
        { a = Tile(x, times)  y = Slice(a, start, end, axis, step) }"""
    case = text_case("case", text)
    for [[actual]] in run([case], DEVICES):
        np.testing.assert_array_equal(actual, case.inputs[0][np.arange(5, 9000027000, 1000000007) % 1000003])
