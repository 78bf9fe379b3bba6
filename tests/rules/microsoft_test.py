"""What the dialect says of ONNX Runtime's own operators, against ONNX Runtime."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from tests.harness import assert_close, optimise, regraft, session

RANDOM = np.random.default_rng(0)


def f(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def u(*shape):
    return RANDOM.integers(0, 100, shape).astype(np.uint8)


def i(*shape):
    return RANDOM.integers(0, 2, shape).astype(np.int32)


SCALE, ZERO = np.array(0.37, np.float32), np.array(3, np.uint8)
GRID = [SCALE, ZERO]
OTHER = [np.array(0.83, np.float32), ZERO]
HEADS = {"num_heads": 2, "kv_num_heads": 1}
LENGTHS = [np.array([2, 2], np.int32), np.array(3, np.int32)]
# The operator, its inputs, its attributes, and which of its outputs to ask for.
WITH_BODIES = [
    ("Gelu", [f(2, 3)], {}, [0]),
    ("BiasGelu", [f(2, 3), f(3)], {}, [0]),
    ("FastGelu", [f(2, 3), f(3)], {}, [0]),
    ("QuickGelu", [f(2, 3)], {"alpha": 1.5}, [0]),
    ("FusedMatMul", [f(2, 4, 3), f(5, 4)], {"transA": 1, "transB": 1, "alpha": 0.5}, [0]),
    ("MatMulNBits", [f(2, 32), u(3, 2, 8), f(6)], {"K": 32, "N": 3, "block_size": 16}, [0]),
    ("QLinearAdd", [u(2, 1), *GRID, u(3), *OTHER, *OTHER], {}, [0]),
    ("QLinearMul", [u(2, 3), *GRID, u(3), *GRID, *OTHER], {}, [0]),
    ("QLinearWhere", [i(2, 3) > 0, u(2, 3), *GRID, u(3), *OTHER, *OTHER], {}, [0]),
    ("QLinearConcat", [*OTHER, u(2, 3), *GRID, u(2, 1), *OTHER], {"axis": 1}, [0]),
]
OTHERS = [
    ("SkipLayerNormalization", [f(2, 3, 4), f(2, 3, 4), f(4)], {}, [0, 3]),
    ("SkipSimplifiedLayerNormalization", [f(2, 3, 4), f(2, 3, 4), f(4)], {}, [0, 3]),
    ("SimplifiedLayerNormalization", [f(2, 3), f(3)], {}, [0]),
    ("EmbedLayerNormalization", [i(2, 3), None, f(5, 4), f(6, 4), None, f(4), f(4)], {}, [0, 1, 2]),
    ("Attention", [f(2, 3, 5), f(5, 12), f(12)], {"num_heads": 2}, [0]),
    ("Attention", [f(2, 3, 5), f(5, 14), f(14)], {"num_heads": 2, "qkv_hidden_sizes": [4, 4, 6]}, [0]),
    ("QAttention", [u(2, 3, 5), u(5, 12), f(12), SCALE, SCALE], {"num_heads": 2}, [0]),
    ("MultiHeadAttention", [f(2, 3, 4), f(2, 5, 4), f(2, 5, 6)], {"num_heads": 2}, [0]),
    ("MultiHeadAttention", [f(2, 3, 4), f(2, 2, 5, 2), f(2, 2, 5, 2)], {"num_heads": 2}, [0]),
    ("GroupQueryAttention", [f(2, 3, 16), f(2, 3, 8), f(2, 3, 8), None, None, *LENGTHS], HEADS, [0, -1, -2]),
    ("GroupQueryAttention", [f(2, 3, 32), None, None, None, None, *LENGTHS], HEADS, [0, -1, -2]),
    ("RotaryEmbedding", [f(1, 2, 3, 4), np.array([[0, 1, 2]], np.int64), f(5, 2), f(5, 2)], {}, [0]),
    ("FusedGemm", [f(3, 2), f(4, 3), f(4)], {"transA": 1, "transB": 1, "activation": "Relu"}, [0]),
    ("QGemm", [u(2, 3), *GRID, u(3, 4), *GRID], {}, [0]),
    ("QGemm", [u(2, 3), *GRID, u(4, 3), *GRID, None, *GRID], {"transB": 1}, [0]),
    ("FusedConv", [f(1, 2, 9, 8), f(3, 2, 3, 2)], {"activation": "Relu", "strides": [2, 3], "dilations": [2, 1]}, [0]),
    ("MatMulBnb4", [f(2, 16), u(24), f(3)], {"K": 16, "N": 3, "block_size": 16, "quant_type": 1}, [0]),
    ("DynamicQuantizeMatMul", [f(2, 5, 3), u(3, 4), SCALE], {}, [0]),
    ("MatMulIntegerToFloat", [u(2, 3), u(3, 4), SCALE, SCALE], {}, [0]),
    (
        "DynamicQuantizeLSTM",
        [f(3, 2, 5), u(1, 5, 16), u(1, 4, 16), *[None] * 5, f(1), u(1), f(1), u(1)],
        {"hidden_size": 4},
        [0, 1, 2],
    ),
    ("QuantizeLinear", [f(2, 3), SCALE, np.array(0, np.int8)], {}, [0]),
    ("DequantizeLinear", [u(2, 3), *GRID], {}, [0]),
    ("QLinearSigmoid", [u(2, 3), *GRID, *GRID], {}, [0]),
    ("QLinearLeakyRelu", [u(2, 3), *GRID, *GRID], {}, [0]),
    ("QLinearSoftmax", [u(2, 3), *GRID, *GRID], {"opset": 13}, [0]),
    ("QLinearGlobalAveragePool", [u(1, 2, 3, 4), *GRID, *GRID], {"channels_last": 1}, [0]),
    ("QLinearAveragePool", [u(1, 2, 5, 6), *GRID, *GRID], {"kernel_shape": [3, 2], "pads": [1, 0, 0, 1]}, [0]),
    ("GatherBlockQuantized", [u(5, 16), np.array([[0, 4]], np.int64), f(5, 2)], {"block_size": 16}, [0]),
]


def model_of(name, inputs, attributes, outputs, read="Identity"):
    """A negative position is an output that must be there, but of which nothing is claimed."""
    feed = {f"x{at}": value for at, value in enumerate(inputs) if value is not None}
    named = {abs(at) for at in outputs}
    node = helper.make_node(
        name,
        [f"x{at}" if value is not None else "" for at, value in enumerate(inputs)],
        [f"t{at}" if at in named else "" for at in range(max(named) + 1)],
        domain="" if name == "SimplifiedLayerNormalization" else "com.microsoft",
        **attributes,
    )
    readers = [helper.make_node(read, [f"t{at}"], [f"y{at}"]) for at in outputs if at >= 0]
    declared = [
        helper.make_tensor_value_info(key, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
        for key, value in feed.items()
    ]
    graph = helper.make_graph([node, *readers], "g", declared, [onnx.ValueInfoProto(name=n.output[0]) for n in readers])
    imports = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, ir_version=9, opset_imports=imports), feed


@pytest.mark.parametrize("case", WITH_BODIES + OTHERS, ids=lambda case: case[0])
def test_types_and_shapes(case, tmp_path):
    model, feed = model_of(*case)
    results = session(model).run(None, feed)
    onnx.save(model, tmp_path / "m.onnx")
    shown = regraft("show", tmp_path / "m.onnx").stdout
    for output, result in zip(model.graph.output, results, strict=True):
        element = f"{result.dtype.kind}{8 * result.itemsize}"
        assert f"{output.name}: {element}{list(result.shape)}" in shown


@pytest.mark.parametrize("case", WITH_BODIES, ids=lambda case: case[0])
def test_bodies(case, tmp_path):
    model, feed = model_of(*case)
    for at, (name, value) in enumerate(feed.items()):
        onnx.save_tensor(numpy_helper.from_array(value, name), tmp_path / f"input_{at}.pb")
    onnx.save(model, tmp_path / "m.onnx")
    regraft("run", tmp_path / "m.onnx", "--device", "reference", "--inputs", tmp_path, "--outputs", tmp_path / "out")
    assert_close(
        [numpy_helper.to_array(onnx.load_tensor(tmp_path / "out/output_0.pb"))], session(model).run(None, feed)
    )


@pytest.mark.parametrize(
    "case",
    [
        ("Gelu", [f(2), f(2)], {}, [0]),
        ("Gelu", [f(2)], {}, [0, 1]),
        ("QuickGelu", [f(2)], {"alpha": "text"}, [0]),
        ("Attention", [f(2, 3, 5), f(5, 12)], {}, [0]),
    ],
)
def test_another_release_may_have_another_signature(case):
    model, _ = model_of(*case, read="Abs")
    assert list(optimise(model).model.graph.node[0].input) == list(model.graph.node[0].input)


def test_an_operator_without_inference_keeps_the_rank_that_its_file_declares():
    source = """<ir_version: 9, opset_import: ["": 18, "com.microsoft": 1]> g (float[2, 2] x) => (int64 n)
    <float[2, 2] t> { t = com.microsoft.Inverse(x)  s = Shape(t)  n = Size(s) }"""
    assert "Size" not in optimise(source).operators
