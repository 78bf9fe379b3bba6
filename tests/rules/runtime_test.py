"""Targets, masks and the names of sizes, from the command line and against ONNX Runtime."""

import numpy as np
import onnx
import pytest

from tests.harness import assert_close, load, optimise, regraft, session
from tests.rules.runtime import can_load


def model(graph, opset=23):
    return load(f'<ir_version: 10, opset_import: ["" : {opset}, "com.microsoft" : 1]> g {graph}')


def assert_same_results(before, after, inputs, tolerance=1e-5):
    assert_close(session(after).run(None, inputs), session(before).run(None, inputs), tolerance)


def saved(source, folder):
    onnx.save(source, folder / "in.onnx")
    return folder / "in.onnx"


@pytest.mark.parametrize("is_guarded", [False, True])
@pytest.mark.parametrize(("name", "dtype", "tolerance"), [("float", np.float32, 1e-5), ("float16", np.float16, 1e-2)])
def test_attention_is_fused_and_right_under_any_mask(name, dtype, tolerance, is_guarded):
    weights = "n = IsNaN(p)  w = Where(n, zero, p)" if is_guarded else "w = Identity(p)"
    before = model(
        f"""(T[b, 2, s, 4] q, T[b, 2, t, 4] k, T[b, 2, t, 4] v, T[b, 1, s, t] mask) => (T[b, 2, s, 4] y)
        <T zero = {{0}}> {{
          turned = Transpose<perm=[0, 1, 3, 2]>(k)  scores = MatMul(q, turned)  masked = Add(scores, mask)
          p = Softmax(masked)  {weights}  y = MatMul(w, v)
        }}""".replace("T[", f"{name}[").replace("<T ", f"<{name} ")
    )
    after = optimise(before)
    assert after.operators["Attention"] == 1
    low, random = np.finfo(dtype).min, np.random.default_rng(0)
    rows = [[0, 0, 0], [0, low, -np.inf], [low, low, low], [low, -np.inf, low], [-np.inf] * 3, [-1e4] * 3, [2, -1, 0.5]]
    inputs = {one: random.normal(size=(1, 2, size, 4)).astype(dtype) for one, size in (("q", 7), ("k", 3), ("v", 3))}
    assert_same_results(before, after.model, inputs | {"mask": np.array([[rows]], dtype)}, tolerance)


def test_attention_over_a_selected_batch_runs_when_nothing_is_selected():
    before = model("""(float[n, 1, 3, 4] x, bool[n] kept) => (float[?, 1, 3, 4] y) {
      q = Compress<axis=0>(x, kept)  turned = Transpose<perm=[0, 1, 3, 2]>(q)  scores = MatMul(q, turned)
      w = Softmax(scores)  y = MatMul(w, q)
    }""")
    inputs = {"x": np.ones((2, 1, 3, 4), np.float32), "kept": np.zeros(2, bool)}
    assert_same_results(before, optimise(before).model, inputs)
    assert optimise(before, "--target", "onnx").operators["Attention"] == 1


CASTS = "(float[2] x) => (int8[2] y) { a = Cast<to=10>(x)  b = Identity(a)  y = Cast<to=3>(b) }"


def test_what_the_target_holds_back_is_counted_and_explained(tmp_path):
    source = saved(model(CASTS), tmp_path)
    summary = regraft("opt", source, "-o", tmp_path / "out.onnx").stdout
    assert summary.split()[-5:] == ["held", "back", "matches", "nop_identity", "1"]
    assert "skips the rounding" in regraft("explain", source, "--rule", "nop_identity").stdout
    assert "matches at" in regraft("explain", source, "--rule", "nop_identity", "--target", "onnx").stdout
    assert "did you mean `onnxruntime`" in regraft("opt", source, "-o", "x", "--target", "onnxrunime", status=1).stderr


def test_a_target_of_ones_own_comes_from_a_file(tmp_path):
    (tmp_path / "npu.rules").write_text("use targets;\ntarget npu { onnxruntime; lacks Mish(_); }")
    before = model("(float[2] x) => (float[2] y) { a = Softplus(x)  b = Tanh(a)  y = Mul(x, b) }")
    assert "Mish" in optimise(before).operators
    assert "Mish" not in optimise(before, "--target", tmp_path / "npu.rules").operators
    assert (
        "Mish"
        not in optimise(before, "--rules", tmp_path / "npu.rules", "--rules", "fuse", "--target", "npu").operators
    )
    assert "Identity" in optimise(model(CASTS), "--target", tmp_path / "npu.rules").operators


def test_an_opset_that_the_target_cannot_run_is_refused(tmp_path):
    before = model("(float[2] x) => (float[2] y) { [noise] y = RandomNormalLike(x) }", 15)
    message = regraft("opt", saved(before, tmp_path), "-o", tmp_path / "out.onnx", "--opset", 23, status=1).stderr
    assert "RandomNormalLike `noise`" in message
    assert "the newest that works is 21" in message
    assert can_load(optimise(before, "--opset", 21).model)
    assert not can_load(optimise(before, "--opset", 22, "--target", "onnx").model)


def test_a_model_that_the_target_never_ran_is_still_upgraded_and_fused():
    before = model("(bfloat16[2] x) => (bfloat16[2] y) { a = Exp(x)  b = Neg(a)  y = Add(x, b) }", 14)
    assert optimise(before, "--opset", 23).operators == {"Exp": 1, "Sub": 1}


def test_a_name_is_one_size_only_among_axes_that_are_compared():
    graph = "(float[n] a, float[n] b) => (int64[1] p, int64[1] q, float[?] c) {{ p = Shape(a)  q = Shape(b)  c = {} }}"
    apart = model(graph.format("Concat<axis=0>(a, b)"))
    assert_same_results(apart, optimise(apart).model, {"a": np.ones(2, np.float32), "b": np.ones(3, np.float32)})
    assert optimise(apart, "--trust-shapes").operators["Shape"] == 1
    assert optimise(model(graph.format("MatMul(a, b)"))).operators["Shape"] == 1


def test_the_declared_sizes_of_an_unknown_operator_are_believed_only_on_request():
    before = model("(float[n, 4] x) => (int64[2] s) <float[1, 4] h> { h = com.microsoft.Gelu(x)  s = Shape(h) }")
    assert "Shape" in optimise(before).operators
    assert "Shape" not in optimise(before, "--trust-shapes").operators


def test_an_opset_that_is_too_new_is_named(tmp_path):
    source = saved(model("(float[2] x) => (float[2] y) { a = Neg(x)  y = Neg(a) }", 99), tmp_path)
    assert "opset 99 of `onnx` is newer than" in regraft("opt", source, "-o", tmp_path / "out.onnx").stdout


def test_an_unknown_attribute_leaves_its_operator_alone():
    before = model("(float[2] x) => (float[2] y) { a = Neg(x)  b = Neg<twice=1>(a)  c = Neg(b)  y = Neg(c) }")
    nodes = optimise(before).model.graph.node
    assert [(node.op_type, node.overload, len(node.attribute)) for node in nodes] == [("Neg", "", 0), ("Neg", "", 1)]


def test_sharding_annotations_follow_their_values():
    before = model("(float[2] x) => (float[2] y) { a = Identity(x)  b = Exp(a)  y = Identity(b) }")
    configuration = before.graph.node[1].device_configurations.add(configuration_id="pair", pipeline_stage=1)
    for name in "ab":
        configuration.sharding_spec.add(tensor_name=name, device=[0, 1])
    (node,) = optimise(before).model.graph.node
    (kept,) = node.device_configurations
    assert (kept.configuration_id, kept.pipeline_stage) == ("pair", 1)
    assert [(spec.tensor_name, list(spec.device)) for spec in kept.sharding_spec] == [("x", [0, 1]), ("y", [0, 1])]
