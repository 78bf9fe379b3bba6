"""Building, reading and rewriting graphs."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import regraft
from regraft._arrays import TYPES

from tests.harness import assert_close, session

TINY = """
dialect tiny {
  op Add(a: T, b: T) -> (y: T) { pure; elementwise; }
  op Shift(x: T, by: int) -> (y: T) { pure; same_shape; }
}
exact rule double { Add(x, x) => Shift(x, by: 1); }
"""


@pytest.mark.parametrize("opset", [11, 18])
def test_a_built_graph_is_a_model_in_the_form_of_its_opset(opset):
    graph = regraft.Graph(opset=opset)
    x = graph.input("x", np.float32, ["n", 4])
    weights = np.arange(8, dtype=np.float32).reshape(4, 2)
    product = graph.add("MatMul", graph.add("Mul", x, 2), weights)
    left, right = graph.add_operator("Split", [product], {"axis": 1, "split": [1, 1]}, outputs=2).outputs
    total = graph.add("ReduceSum", graph.add("Cast", right, to="f64"), axes=[1], keepdims=0)
    graph.set_outputs({"left/0": left}, total=total)
    assert (total.dtype, total.shape, total.producer.attributes["axes"]) == ("f64", ("n",), [1])

    model = onnx.load_from_string(graph.to_bytes())
    onnx.checker.check_model(model, full_check=True)
    data = np.ones((3, 4), np.float32)
    expected = [(2 * data @ weights)[:, :1], (2 * data @ weights)[:, 1].astype(np.float64)]
    assert_close(session(model).run(None, {"x": data}), expected)
    assert_close(list(graph.evaluate({"x": data}).values()), expected)


@pytest.mark.parametrize(
    ("kind", "inputs", "attributes", "error", "message"),
    [
        ("Rellu", [1.0], {}, regraft.Error, "did you mean `Relu`"),
        ("Gelu", [1.0], {}, regraft.Error, "needs opset 20"),
        ("Add", [1.0], {}, regraft.Error, "needs its input"),
        ("Add", [[1.0, 2.0], [1.0, 2.0, 3.0]], {}, regraft.Error, r"not valid on \(f32\[2\], f32\[3\]\)"),
        ("Add", [np.int8(1), np.float32(1)], {}, regraft.Error, "not valid"),
        ("Relu", [1.0], {"axis": 1}, regraft.Error, "`axis` of Relu"),
        ("Relu", ["x"], {}, TypeError, "an input must be value"),
        ("Relu", [object()], {}, TypeError, "expected an array"),
        ("Flatten", [[1.0]], {"axis": 0.5}, TypeError, "`axis` of Flatten must be int"),
        ("Flatten", [[1.0]], {"axis": "0"}, TypeError, "`axis` of Flatten must be int"),
        ("Cast", [1.0], {"to": "f33"}, regraft.Error, "not an element type"),
    ],
)
def test_a_bad_operator_is_refused_and_leaves_no_trace(kind, inputs, attributes, error, message):
    graph = regraft.Graph(opset=18)
    with pytest.raises(error, match=message):
        graph.add(kind, *inputs, **attributes)
    assert str(graph) == ""


def test_a_graph_is_built_and_then_used():
    graph = regraft.Graph()
    with pytest.raises(regraft.Error, match="negative"):
        graph.input("bad", "f32", [-1])
    x = graph.input("x", "f32", [None, None])
    with pytest.raises(regraft.Error, match="name `x`"):
        graph.input("x")
    for nameless in lambda: graph.input(""), lambda: graph.set_outputs({"": x}):
        with pytest.raises(regraft.Error, match="needs a name"):
            nameless()
    with pytest.raises(TypeError, match="a size must be"):
        graph.input("y", "f32", [""])
    assert (graph.inputs, x.shape) == ([x], (None, None))
    for use in graph.rewrite, graph.to_bytes:
        with pytest.raises(regraft.Error, match="set_outputs"):
            use()
    with pytest.raises(regraft.Error, match="another graph"):
        graph.set_outputs(y=regraft.Graph().input("x"))
    graph.set_outputs(y=x)
    with pytest.raises(regraft.Error, match="only rules can change it"):
        graph.add("Neg", x)


@pytest.mark.parametrize("name", TYPES)
def test_arrays_are_what_onnx_makes_of_them(name):
    array = np.array([[1, 0.5, 1], [1, 1, 4], [0.5, 1, 1]]).astype(TYPES[name]).T
    graph = regraft.Graph()
    graph.set_outputs(y=graph.constant(array))
    assert graph.outputs["y"].dtype == name
    (stored,) = onnx.load_from_string(graph.to_bytes()).graph.initializer
    # The 6-bit floats are newer than some releases of ONNX.
    theirs = [onnx.numpy_helper.to_array(stored)] if stored.data_type in onnx.helper.get_all_tensor_dtypes() else []
    for result in graph.outputs["y"].constant, graph.evaluate({})["y"], *theirs:
        assert (result.dtype, result.tolist()) == (array.dtype, array.tolist())


@pytest.mark.parametrize(
    "array", [np.array(["é", ""]), np.array([1, 2], ">i4"), np.zeros((0, 3)), np.float16(2)], ids=str
)
def test_odd_arrays(array):
    constant = regraft.Graph().constant(array).constant
    assert (constant.shape, constant.tolist()) == (array.shape, array.tolist())


def test_a_constant_is_a_copy():
    array = np.ones(3)
    value = regraft.Graph().constant(array)
    array[:] = 2
    assert value.constant.tolist() == [1, 1, 1]


def test_a_host_follows_its_own_operators():
    graph = regraft.Graph(TINY)
    x = graph.input("x", "u32", [])
    call = graph.add_opaque("call", [x], {"name": "f", "sizes": [1, 2.5]}, types=[("u32", [])], handle="line 1")
    add = graph.add_operator("Add", call.outputs * 2, handle="line 2")
    unused = graph.add("tiny.Shift", x, by=2).producer
    graph.set_outputs(y=add.outputs[0])
    assert call.outputs[0].readers == [add]

    changes = []
    graph.rewrite(listener=changes.append)
    shift = graph.outputs["y"].producer
    assert graph.operators == [call, shift]
    assert (call.domain, call.attributes) == ("host", {"name": "f", "sizes": [1, 2.5]})
    assert (shift.attributes, shift.handle, shift.origin.handle, add.is_live) == ({"by": 1}, None, "line 2", False)
    assert changes == [
        regraft.Change("double", add, [], [shift], [(add.outputs[0], shift.outputs[0])], [add], []),
        regraft.Change(None, unused, [], [], [], [unused], []),
    ]


def test_rules_must_agree_with_the_dialects_of_the_graph():
    for made_with, message in (
        (None, "was not made with"),
        (TINY.replace("by: int", "by: int = 2"), "another declaration"),
    ):
        graph = regraft.Graph(made_with)
        graph.set_outputs(y=graph.add("Abs", graph.input("x", "f32")))
        with pytest.raises(regraft.Error, match=message):
            graph.rewrite(TINY)


def test_another_thread_is_kept_out_meanwhile():
    graph = regraft.Graph(TINY)
    x = graph.input("x")
    graph.set_outputs(y=graph.add("Add", x, x))
    with ThreadPoolExecutor(1) as pool, pytest.raises(regraft.Error, match="another thread"):
        graph.rewrite(listener=lambda change: pool.submit(lambda: x.name).result())
    assert x.name == "x"


def test_mistakes_are_told_in_the_callers_words():
    graph = regraft.Graph(opset=18)
    x = graph.input("x", "f32", ["n", 2])
    for mistake, error, message in [
        (lambda: graph.set_outputs({1: x}), TypeError, "keys are names"),
        (lambda: graph.set_outputs(y=np.ones(2)), TypeError, "`y` must be a Value"),
        (lambda: graph.rewrite(fuel=-1), ValueError, "fuel is negative"),
        (lambda: graph.evaluate([1]), TypeError, "inputs must be a mapping"),
        (lambda: graph.add("Split", x, axis=1, num_outputs=2), regraft.Error, "`outputs`"),
        (lambda: graph.add("Add", x, [[1, 2], [3]]), regraft.Error, "rows differ"),
        (lambda: copy.copy(graph), TypeError, "cannot be copied"),
    ]:
        with pytest.raises(error, match=message):
            mistake()
    graph.set_outputs(y=x)
    with pytest.raises(ValueError, match="the range of `n` is negative"):
        regraft.Session(graph, device="host", dims={"n": (-1, 4)})


def test_nested_lists_take_the_type_that_is_needed():
    graph = regraft.Graph()
    product = graph.add("MatMul", graph.input("x", "f16", [1, 2]), [[1, 2, 3], [4, 5, 6.5]])
    weights = product.producer.inputs[1]
    assert (weights.dtype, weights.constant.tolist()) == ("f16", [[1, 2, 3], [4, 5, 6.5]])


def test_strings_keep_their_bytes():
    graph = regraft.Graph()
    read = graph.constant(np.array([b"\xff\0a"], object)).constant
    graph.set_outputs(y=graph.constant(read))
    assert onnx.load_from_string(graph.to_bytes()).graph.initializer[0].string_data == [b"\xff\0a"]


def test_a_graph_built_for_pnnx_is_saved_as_pnnx(tmp_path):
    graph = regraft.Graph(regraft.Rules(format="pnnx"))
    graph.set_outputs(y=graph.add("F.relu", graph.input("x", "f32", [2])))
    graph.save(tmp_path / "m.pnnx.param")
    (only,) = regraft.load(tmp_path / "m.pnnx.param").operators
    assert (only.domain, only.kind, only.outputs[0].shape) == ("F", "relu", (2,))
    with pytest.raises(regraft.Error, match="can only be saved"):
        graph.to_bytes()
