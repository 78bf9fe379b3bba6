"""Placements, partitions and rules on subgraphs, through files and in ONNX Runtime."""

import itertools
import random

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from tests.harness import ROOT, all_nodes, optimise, random_inputs, regraft
from tests.rules.runtime import assert_same_results, can_load, model

NPU = ROOT / "examples/npu"
MIGRAPHX = ROOT / "examples/migraphx"
HALF = "--rules", "default", "--rules", "to_f16", "--lossy"


def with_weights(source, **shapes):
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        source.graph.initializer.append(numpy_helper.from_array(random.normal(0, 0.2, shape).astype("f"), name))
    return source


def assert_agrees(before, after, tolerance=1e-5, **inputs):
    onnx.checker.check_model(after, full_check=True)
    assert_same_results(before, after, random_inputs(before) | inputs, tolerance)


@pytest.mark.parametrize("seed", range(8))
def test_the_fewest_transposes_are_left(seed):
    choose = random.Random(seed)
    given = [choose.random() < 0.5 for _ in range(3)]
    reads = [choose.sample(range(3 + at), 2) for at in range(8)]
    wanted = {at: choose.random() < 0.5 for at in range(3, 11) if at not in itertools.chain(*reads) or at % 3 == 0}

    def conversions(chosen):
        forms = [*given, *chosen]
        needs = [(source, form) for pair, form in zip(reads, chosen, strict=True) for source in pair]
        return len({source for source, form in [*needs, *wanted.items()] if forms[source] != form})

    def declared(turned, letter):
        return ", ".join(f"float[3, 4, 2] {letter}{at}" if is_so else f"float[2, 3, 4] v{at}" for at, is_so in turned)

    lines = [f"v{at} = Transpose<perm = [2, 0, 1]>(x{at})" for at, turned in enumerate(given) if turned]
    lines += [f"v{at} = Sub(v{a}, v{b})" for at, (a, b) in enumerate(reads, 3)]
    lines += [f"y{at} = Transpose<perm = [1, 2, 0]>(v{at})" for at, turned in wanted.items() if turned]
    before = model(f"({declared(enumerate(given), 'x')}) => ({declared(wanted.items(), 'y')}) {{ {' '.join(lines)} }}")
    after = optimise(before)
    assert after.operators["Transpose"] <= min(map(conversions, itertools.product((False, True), repeat=8)))
    assert_agrees(before, after.model, 0)


LOOP = """(int64 n, bool c, float[4, 40] x, int64[1] k) => (float[4, 40] y) {
  y = Loop(n, "", x) <body = b (int64 i, bool go, float[4, 40] v) => (bool on, float[4, 40] next) {
    on = Identity(go)
    e = Tanh(x)
    row = Gather(x, k)
    p = MatMul(v, w)
    not_c = Not(c)
    q = If(not_c) <then_branch = t () => (float[4, 40] a) { s = Sin(p)  m = MatMul(s, w)  a = Relu(m) },
                   else_branch = f () => (float[4, 40] z) { r = Sin(p)  o = Neg(r)  z = Relu(o) }>
    next = Sum(q, e, row)
  }>
}"""


@pytest.mark.parametrize(("n", "c", "k"), [(0, True, 99), (2, True, 1), (3, False, 2)])
def test_work_leaves_loops_and_branches_unless_it_could_fail(n, c, k):
    before = with_weights(model(LOOP), w=(40, 40))
    after = optimise(before)
    assert [node.op_type for node in after.model.graph.node] == ["Tanh", "Loop"]
    assert (after.operators["Not"], after.operators["Sin"], after.operators["Relu"]) == (0, 1, 1)
    assert_agrees(before, after.model, n=np.array(n), c=np.array(c), k=np.array([k]))


def weights_of(whole):
    inner = (each.g for node in all_nodes(whole.graph) for each in node.attribute if each.HasField("g"))
    return [tensor for graph in (whole.graph, *inner) for tensor in graph.initializer]


def test_half_precision_goes_through_subgraphs_and_keeps_the_interface():
    before = with_weights(model(LOOP), w=(40, 40))
    after = optimise(before, *HALF).model
    assert [(tensor.name, tensor.data_type) for tensor in weights_of(after)] == [("w", onnx.TensorProto.FLOAT16)]
    assert (after.graph.input, after.graph.output) == (before.graph.input, before.graph.output)
    assert_agrees(before, after, 1e-2, n=np.array(2), c=np.array(False), k=np.array([1]))


def test_half_precision_keeps_what_would_overflow_or_decides_a_shape():
    graph = """(float[4, 40] x, float[40] mask, float size) => (float[4, 40] y, float[n] zeros)
      <float lowest = {-3e38}, float three = {3}, int64[1] axes = {0}> {
      p = MatMul(x, w)  square = Mul(p, p)  mean = ReduceMean(square)  root = Sqrt(mean)  unit = Div(p, root)
      hidden = Mul(mask, lowest)  q = MatMul(unit, w)  scores = Add(q, hidden)  s = Softmax(scores)  y = MatMul(s, w)
      scaled = Mul(size, three)  count = Cast<to = 7>(scaled)  shape = Unsqueeze(count, axes)
      zeros = ConstantOfShape(shape)
    }"""
    before = with_weights(model(graph, 18), w=(40, 40))
    after = optimise(before, *HALF).model
    types = {
        value.name: value.type.tensor_type.elem_type
        for value in onnx.shape_inference.infer_shapes(after).graph.value_info
    }
    assert {types[name] for name in ("square", "mean", "hidden", "scaled")} == {onnx.TensorProto.FLOAT}
    x = np.random.default_rng(0).normal(0, 1000, (4, 40)).astype("f")
    assert_agrees(before, after, 1e-2, x=x, mask=np.arange(40, dtype="f") % 2, size=np.array(1001.5, "f"))


def test_half_precision_keeps_nodes_by_name():
    before = with_weights(
        model("(float[4, 40] x) => (float[4, 40] y) { p = MatMul(x, v)  y = MatMul(p, w) }"), v=(40, 40), w=(40, 40)
    )
    before.graph.node[1].name = "/head/MatMul"
    after = optimise(before, *HALF, "--set", "to_f16.keep_names=/head/*").model
    assert {tensor.name: tensor.data_type for tensor in after.graph.initializer} == {"v": 10, "w": 1}


def residual_network():
    graph = """(float[n, 3, 16, 16] x) => (float[n, 5] y) {
      c = Conv<pads = [1, 1, 1, 1]>(x, w1)  r = Relu(c)  p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(r)
      d = Conv<group = 5, pads = [1, 1, 1, 1]>(p, w2)  s = Add(d, p)  t = Tanh(s)
      m = GlobalAveragePool(t)  y = Flatten(m)
    }"""
    network = with_weights(model(graph, 18), w1=(5, 3, 3, 3), w2=(5, 1, 3, 3))
    for node in network.graph.node:
        node.name = f"/{node.output[0]}"
        helper.set_metadata_props(node, {"layer": node.output[0]})
    return network


def test_the_accelerator_gets_one_program_and_one_change_of_layout():
    before = residual_network()
    lowered = optimise(before, "--rules", NPU / "npu.rules", "--target", NPU / "npu.rules", "--check").model
    assert [node.op_type for node in lowered.graph.node] == ["Transpose", "Program", "Flatten"]
    assert sorted(list(tensor.dims) for tensor in weights_of(lowered) if len(tensor.dims) == 4) == [
        [16, 3, 3, 1],
        [16, 3, 3, 16],
    ]
    assert all(node.metadata_props for node in all_nodes(lowered.graph))
    assert lowered.graph.node[1].output[0] in {value.name for value in lowered.graph.value_info}
    onnx.checker.check_model(lowered)
    assert_agrees(before, optimise(lowered, "--rules", NPU / "simulate.rules").model)


def test_a_partition_can_be_a_function():
    before = residual_network()
    after = optimise(before, "--rules", MIGRAPHX / "fuse_pointwise.rules").model
    assert [[node.op_type for node in function.node] for function in after.functions] == [["Relu"], ["Add", "Tanh"]]
    assert_agrees(before, after)


def test_rules_read_metadata_and_change_the_interface(tmp_path):
    (tmp_path / "edges.rules").write_text("""use onnx;
      lossy rule takes { y @ Transpose(x, ..) where metadata(y, "side") == "in" => new_input(x, y); }
      lossy rule gives { y @ Transpose(x, ..) where metadata(y, "side") == "out" => new_output(x); }""")
    before = model("(float[n, 3] x) => (float[n, 3] y) { t = Transpose(x)  e = Exp(t)  y = Transpose(e) }")
    helper.set_metadata_props(before.graph.node[0], {"side": "in"})
    helper.set_metadata_props(before.graph.node[2], {"other": "in", "side": "out"})
    after = optimise(before, "--rules", tmp_path / "edges.rules", "--lossy").model
    wanted = model("(float[3, n] x) => (float[3, n] y) { y = Exp(x) }")
    assert (after.graph.input, after.graph.output) == (wanted.graph.input, wanted.graph.output)
    assert_agrees(wanted, after)


def test_the_html_report_draws_placements_and_partitions(tmp_path):
    optimise(residual_network(), "--rules", NPU / "npu.rules", "--html", tmp_path / "npu.html")
    optimise(with_weights(model(LOOP), w=(40, 40)), "--html", tmp_path / "loop.html")
    assert all(name in (tmp_path / "npu.html").read_text() for name in ("lay_out", "offload"))
    assert "sink_shared_work" in (tmp_path / "loop.html").read_text()


@pytest.mark.parametrize("folder", [NPU, MIGRAPHX], ids=lambda folder: folder.name)
def test_the_examples_pass_their_tests_and_verify(folder):
    regraft("test", "-Werror", folder)
    regraft("verify", "--effort", "0.2", folder)


def test_half_precision_stores_tied_weights_once():
    graph = "(int64[1, 2] i) => (float[1, 2, 40] y) { e = Gather(w, i)  t = Transpose(w)  y = MatMul(e, t) }"
    after = optimise(with_weights(model(graph), w=(40, 40)), *HALF).model
    assert [tensor.data_type for tensor in weights_of(after)] == [onnx.TensorProto.FLOAT16]


def test_half_precision_keeps_an_older_version_of_a_kind():
    graph = "(float[4, 40] x) => (float[4, 40] y) { p = MatMul(x, w)  s = Softmax(p)  y = MatMul(s, w) }"
    before = with_weights(model(graph, 11), w=(40, 40))
    assert optimise(before, *HALF).operators["Cast"] == 2
    assert optimise(before, *HALF, "--set", "to_f16.keep=Softmax").operators["Cast"] == 4


def test_half_precision_makes_no_product_that_crashes_the_runtime():
    graph = """(float[2, 2, 2] x) => (float[2, 2, 2] y) {
      m = MatMul(x, a)  t = Transpose<perm = [1, 2, 0]>(m)  y = MatMul(t, b) }"""
    assert can_load(optimise(with_weights(model(graph), a=(2, 2), b=(2, 2)), *HALF).model, optimises=True)


def test_weights_are_dequantised_in_the_loop_that_reads_them():
    graph = """(float[1, 2] x) => (float[1, 2] y) <int64 n = {3}, int8[2, 2] q = {1, 2, 3, 4}, float s = {0.1}> {
      y = Loop(n, , x) <body = b (int64 i, bool c, float[1, 2] v) => (bool c, float[1, 2] u) {
        w = DequantizeLinear(q, s)  u = MatMul(v, w) }> }"""
    assert [node.op_type for node in optimise(model(graph)).model.graph.node] == ["Loop"]


def test_a_random_operator_cannot_be_moved_out_of_a_loop(tmp_path):
    (tmp_path / "noise.rules").write_text("""use onnx;
      lossy rule once { y @ RandomUniformLike(x) where parent(y) => outside(RandomUniformLike(x)); }
      test (n: i64[], x: f32[2])
        Loop(n, none, x, body: (_i: n, go: bool(true), v: x) => [go, Add(v, RandomUniformLike(x))]) unchanged;""")
    assert "1 passed" in regraft("test", tmp_path / "noise.rules").stdout


def test_a_placement_whose_conversions_do_not_cancel_is_refuted(tmp_path):
    (tmp_path / "wrong.rules").write_text("""use onnx;
      exact placement p { into(x) = Neg(x); back(y) = Relu(y); must Exp(x) => back(Exp(Neg(into(x)))); }""")
    assert "1 refuted" in regraft("verify", tmp_path / "wrong.rules", status=1).stdout
