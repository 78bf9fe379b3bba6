"""Matrix products and convolutions on tiles: their results, and what they fuse."""

import json

import numpy as np
import onnx
import pytest

from tests.backends.rocm.amd.emulator import Emulated
from tests.backends.rocm.cases import DEVICES, run, text_case, write
from tests.backends.rocm.kernels_test import assert_like_reference
from tests.harness import assert_close, regraft

TOLERANCES = {"float16": 2e-3, "bfloat16": 2e-2, "float32": 1e-5, "float64": 1e-12}


def check(actual, expected):
    assert_close(actual, expected, TOLERANCES.get(expected.dtype.name, 0.13))


def with_weights(case):
    """The inputs whose names start with `w` become constants."""
    graph = case.model.graph
    for at, value in reversed(list(enumerate(graph.input))):
        if value.name.startswith("w"):
            graph.initializer.append(onnx.numpy_helper.from_array(case.inputs.pop(at), value.name))
            del graph.input[at]
    return case


def cases_of(texts):
    return [with_weights(text_case(name, text)) for name, text in texts.items()]


def product(element, rows, columns, depth, *, turn_left=False, turn_right=False, right="b"):
    left_shape = f"{depth},{rows}" if turn_left else f"{rows},{depth}"
    right_shape = f"{columns},{depth}" if turn_right else f"{depth},{columns}"
    return f"""({element}[{left_shape}] a, {element}[{right_shape}] {right}) => ({element}[{rows},{columns}] y) {{
        p = {"Transpose" if turn_left else "Identity"}(a)  q = {"Transpose" if turn_right else "Identity"}({right})
        y = MatMul(p, q) }}"""


def convolution(element, image, weights, options="", kind="Conv"):
    return f"""({element}{image} x, {element}{weights} w) => ({element}[?,?,?,?] y) {{
        r = Relu(x)  y = {kind}{f"<{options}>" if options else ""}(r, w) }}"""


ELEMENTS = ["float16", "bfloat16", "float", "double", "int32", "float8e4m3fn", "float8e5m2", "float8e4m3fnuz"]
PRODUCTS = {
    **{f"{element} in whole chunks": product(element, 48, 80, 96) for element in ELEMENTS},
    **{f"{element} on odd sizes": product(element, 35, 19, 43) for element in ELEMENTS[:4]},
    "both operands turned": product("float16", 72, 40, 136, turn_left=True, turn_right=True),
    "half chunks": product("float16", 36, 20, 44, turn_left=True),
    "several tiles each way": product("float16", 300, 264, 72, right="w"),
    "a long depth": product("float16", 24, 24, 4104),
    "one row": product("float16", 1, 200, 328, right="w"),
    "one row, across its operand": product("float16", 1, 200, 328),
    "one column": product("float", 70, 1, 1000),
    "a few rows": product("bfloat16", 3, 96, 256, turn_right=True),
    "a broadcast batch": "(float16[2,1,20,32] a, float16[3,32,24] b) => (float16[2,3,20,24] y) { y = MatMul(a, b) }",
    "a split that a row reduction joins": """(float16[16,3072] a, float16[3072,64] w, float16[64] s)
        => (float16[16,64] y) { p = MatMul(a, w)  y = LayerNormalization(p, s) }""",
    "a split that feeds a product": """(float16[16,2048] a, float16[2048,32] w, float16[32,32] b)
        => (float16[16,32] p, float16[16,32] y) { p = MatMul(a, w)  y = MatMul(p, b) }""",
}
INTEGERS = {
    "signed bytes": "(int8[40,144] a, int8[144,48] b) => (int32[40,48] y) { y = MatMulInteger(a, b) }",
    "zero points": """(uint8[2,21,50] a, int8[50,19] w, uint8 p, int8[19] q) => (int32[2,21,19] y) {
        y = MatMulInteger(a, w, p, q) }""",
    "unsigned bytes": """(uint8[20,64] a, uint8[64,32] b, uint8[1] p) => (int32[20,32] y) {
        y = MatMulInteger(a, b, p) }""",
}
RESIDUAL = """(float16[2,16,10,10] x, float16[16,16,1,1] w0, float16[16,16,3,3] w1, float16[16] w2,
        float16[24,16,3,3] w3) => (float16[2,24,5,5] y) {
    a = Conv(x, w0)  b = Relu(a)  c = Conv<pads = [1, 1, 1, 1]>(b, w1, w2)  d = Add(c, b)  e = Relu(d)
    y = Conv<pads = [1, 1, 1, 1], strides = [2, 2]>(e, w3) }"""
CONVOLUTIONS = {
    "three channels": convolution("float16", [1, 3, 20, 20], [16, 3, 7, 7], "pads = [3, 3, 3, 3], strides = [2, 2]"),
    "small images": convolution("float16", [5, 24, 3, 3], [40, 24, 3, 3], "pads = [1, 1, 1, 1]"),
    "groups": convolution("float", [2, 16, 9, 7], [12, 8, 3, 2], "group = 2, dilations = [2, 1]"),
    "many channels": convolution("float16", [1, 256, 4, 4], [16, 256, 3, 3], "pads = [1, 1, 1, 1]"),
    "transposed": convolution("float16", [1, 16, 5, 6], [16, 8, 3, 3], "strides = [2, 2]", "ConvTranspose"),
    "a residual block": RESIDUAL,
    "an output that a split makes and a convolution's epilogue joins": """(float[1,256,4,4] x, float[16,256,3,3] a,
        float[1,8,4,4] u, float[16,8,1,1] b) => (float[1,16,4,4] p, float[1,16,4,4] y) {
        p = Conv<pads = [1, 1, 1, 1]>(x, a)  q = Conv(u, b)  y = Add(p, q) }""",
    "pools and concatenations": """(float16[1,8,12,12] x, float16[8,8,3,3] w0, float16[8,16,3,3] w1)
        => (float16[1,8,1,1] y) {
        a = Conv<pads = [1, 1, 1, 1]>(x, w0)  b = MaxPool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(a)
        c = Concat<axis = 1>(a, b)  d = Conv(c, w1)  y = GlobalAveragePool(d) }""",
}


@pytest.mark.parametrize("texts", [PRODUCTS, CONVOLUTIONS], ids=["products", "convolutions"])
def test_results_match_the_reference(texts):
    assert_like_reference(cases_of(texts), check)


def test_products_of_bytes_are_exact_over_their_whole_range():
    cases = [text_case(name, text) for name, text in INTEGERS.items()]
    random = np.random.default_rng(0)
    for case in cases:
        case.inputs = [random.integers(0, 256, array.shape).astype(array.dtype) for array in case.inputs]
    assert_like_reference(list(map(with_weights, cases)), check)


def test_the_end_of_the_depth_adds_nothing_even_beside_infinities():
    case = text_case(
        "case",
        product("float16", 16, 16, 40),
        inputs=[np.full((16, 40), np.inf, np.float16), np.ones((40, 16), np.float16)],
    )
    for [[actual]] in run([case], DEVICES):
        assert (actual == np.inf).all()


def kinds(plan):
    return [step["launch"]["kernel"].split("_")[0] if "launch" in step else "blas" for step in plan["steps"]]


def planned(folder, text, architecture, *options):
    """The plan, and the kernels without what comes before them."""
    regraft("compile", write(cases_of({"case": text}), folder), "--arch", architecture, "-o", folder / "out", *options)
    source = (folder / "out/kernels.hip").read_text()
    return json.loads((folder / "out/plan.json").read_text()), source[source.find("\nKERNEL(") :]


@pytest.mark.parametrize(
    ("architecture", "most"), [("gfx942", 702_400), ("gfx90a", 994_560), ("gfx1100", 1_959_680), ("gfx1201", 1_368_960)]
)
def test_a_large_product_takes_at_most_a_quarter_more_instructions_than_tritons(architecture, most):
    case = text_case("case", product("float16", 1024, 1024, 1024))
    [results] = run([case], [Emulated(architecture)])
    check(results[0][0], (case.inputs[0].astype(np.float32) @ case.inputs[1].astype(np.float32)).astype(np.float16))
    assert results.counts["matrix_macs"] == 1024**3
    assert results.counts["instructions"] <= most


@pytest.mark.parametrize(
    ("architecture", "elements"),
    [
        ("gfx90a", ["bfloat16", "float"]),
        ("gfx942", ["bfloat16", "float", "float8e4m3fnuz", "float8e5m2fnuz"]),
        ("gfx1100", ["bfloat16"]),
        ("gfx1201", ["bfloat16", "float8e4m3fn", "float8e5m2"]),
    ],
)
def test_each_type_that_the_hardware_multiplies_is_on_its_matrix_cores(architecture, elements):
    texts = [INTEGERS["signed bytes"], *(product(element, 32, 32, 64) for element in elements)]
    [results] = run([text_case(f"case_{at}", text) for at, text in enumerate(texts)], [Emulated(architecture)])
    assert [launch.counts["matrix_macs"] > 0 for launch in results.launches] == [True] * len(texts)


def test_convolutions_pass_their_images_on_in_whole_chunks(tmp_path):
    plan, source = planned(tmp_path, RESIDUAL, "host", "--blas", "off")
    assert kinds(plan) == ["product"] * 3
    # Only the first reads an image whose channels are not last: the model's input.
    assert [kernel.count("Source{") for kernel in source.split("KERNEL(")[1:]] == [1, 2, 2]


def test_quantised_weights_are_unpacked_in_the_product(tmp_path):
    text = """(float16[16,64] x, int8[64,128] w, float16[128] w_scale) => (float16[16,128] y) {
        d = DequantizeLinear(w, w_scale)  y = MatMul(x, d) }"""
    assert kinds(planned(tmp_path, text, "host", "--blas", "off")[0]) == ["product"]
    assert_like_reference(cases_of({"case": text}), check)


def test_thin_products_share_a_kernel_with_each_other_and_their_epilogue(tmp_path):
    text = """(float16[1,256] x, float16[256,512] w0, float16[256,512] w1) => (float16[1,512] y) {
        a = MatMul(x, w0)  b = MatMul(x, w1)  g = Sigmoid(a)  y = Mul(g, b) }"""
    assert kinds(planned(tmp_path, text, "gfx942", "--blas", "off")[0]) == ["thin"]


def test_the_kernel_that_reads_a_split_product_joins_it(tmp_path):
    plan, _ = planned(tmp_path, PRODUCTS["a split that a row reduction joins"], "gfx942", "--blas", "off")
    assert kinds(plan) == ["product", "rows"]
    assert plan["steps"][0]["launch"]["blocks"] > 4  # Its result has four tiles at most.


def test_an_architecture_may_be_named_with_its_features(tmp_path):
    text = product("float16", 16, 16, 16)
    assert planned(tmp_path, text, "gfx942:sramecc+:xnack-", "--blas", "off")[0]["architecture"] == "gfx942"
    for name in ("gfx942:", "gfx942:xnack", "gfx942:fast+", "sm_90:xnack-"):
        refusal = regraft("compile", tmp_path / "model.onnx", "--arch", name, "-o", tmp_path / "out", status=1)
        assert f"`{name}` is not an architecture" in refusal.stderr
