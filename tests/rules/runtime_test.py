"""Targets, masks and steps, from the command line and against ONNX Runtime."""

import numpy as np
import onnx
import pytest

from tests.harness import assert_close, optimise, random_inputs, regraft, session
from tests.rules.runtime import LEVELS, assert_same_results, can_load, model, start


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


@pytest.mark.parametrize("kept", [[False, False, False], [False, True, False], [True, False, True]])
@pytest.mark.parametrize("mask", ["Identity(all)", "Slice(q, zero, three, three)"])
def test_attention_over_a_selected_batch_is_fused_and_runs_when_nothing_is_selected(kept, mask):
    before = model(f"""(float[n, 1, 3, 4] x, bool[n] kept, float[3, 3] all) => (float[?, 1, 3, 4] y)
    <int64[1] zero = {{0}}, int64[1] three = {{3}}> {{
      q = Compress<axis=0>(x, kept)  turned = Transpose<perm=[0, 1, 3, 2]>(q)  scores = MatMul(q, turned)
      mask = {mask}  masked = Add(scores, mask)  w = Softmax(masked)  y = MatMul(w, q)
    }}""")
    random = np.random.default_rng(0)
    inputs = {"x": random.random((3, 1, 3, 4), np.float32), "all": random.random((3, 3), np.float32)}
    after = optimise(before)
    assert after.operators["Attention"] == 1
    assert_same_results(before, after.model, inputs | {"kept": np.array(kept)})
    assert "Pad" not in optimise(before, "--target", "onnx").operators


@pytest.mark.parametrize(("source", "passes"), [("Gather(table, ids)", 0), ("Identity(x)", 1)])
def test_the_guard_against_nan_reads_the_values_only_if_they_may_hold_one(source, passes):
    before = model(f"""(int64[1, 1, 2] ids, float[1, 1, 2, 2] x, float[2, 2] mask) => (float[1, 1, 2, 2] y)
    <float zero = {{0}}, float[2, 2] table = {{1, 2, 3, 4}}> {{
      v = {source}  turned = Transpose<perm=[0, 1, 3, 2]>(v)  scores = MatMul(v, turned)  masked = Add(scores, mask)
      p = Softmax(masked)  n = IsNaN(p)  w = Where(n, zero, p)  y = MatMul(w, v)
    }}""")
    after = optimise(before)
    assert (after.operators["Attention"], after.operators["ReduceMean"]) == (1, passes)
    x, mask = np.float32([[[[1, np.nan], [2, 3]]]]), np.float32([[0, 0], [-np.inf, -np.inf]])
    assert_same_results(before, after.model, {"ids": np.array([[[1, 0]]]), "x": x, "mask": mask})


def test_a_fused_layer_normalisation_is_right_on_rows_far_from_zero():
    before = model("""(float[n, 64] x) => (float[n, 64] y) <int64[1] last = {-1}, float epsilon = {1e-5}> {
      mean = ReduceMean(x, last)  d = Sub(x, mean)  squares = Mul(d, d)  variance = ReduceMean(squares, last)
      safe = Add(variance, epsilon)  deviation = Sqrt(safe)  y = Div(d, deviation)
    }""")
    after = optimise(before)
    assert after.operators["LayerNormalization"] == 1
    x = np.random.default_rng(0).normal([[0], [100], [2000]], 1, (3, 64)).astype(np.float32)
    assert_same_results(before, after.model, {"x": x}, 1e-4)
    assert optimise(before, "--target", "onnx").operators == {"LayerNormalization": 1}


@pytest.mark.parametrize(
    ("shape", "power", "terms"), [("3", 2, "mean, epsilon"), ("2, 3", 4, "mean, epsilon"), ("2, 3", 2, "epsilon, mean")]
)
def test_the_runtimes_optimiser_is_not_led_to_fuse_what_it_gets_wrong(shape, power, terms):
    before = model(
        f"""(float[{shape}] x) => (float[{shape}] y)
        <float power = {{{power}}}, float epsilon = {{0.1}}, float[3] gain = {{1, 2, 3}}> {{
          powers = Pow(x, power)  mean = ReduceMean<axes=[-1]>(powers)  safe = Add({terms})  root = Sqrt(safe)
          inverse = Reciprocal(root)  normal = Mul(x, inverse)  y = Mul(normal, gain)
        }}""",
        17,
    )
    inputs = random_inputs(before)
    optimised = start(optimise(before).model, LEVELS.ORT_ENABLE_ALL)
    assert_close(optimised.run(None, inputs), session(before).run(None, inputs))


SCALED = "a{0} = Mul({1}, times)  {0} = Div(a{0}, over)"
BRANCH = "If(c) <then_branch = t () => (float[1] p) {{ {} }}, else_branch = e () => (float[1] q) {{ q = Neg(x) }}>"
LOOP = """Loop(two, c, {}) <body = b (int64 i, bool on, float[1] v) => (bool again, float[1] p) {{
  again = Identity(on)  {} }}>"""


@pytest.mark.parametrize(
    "body",
    [
        f"r = {BRANCH.format(SCALED.format('p', 'x'))}  y = Floor(r)",
        f"r = {BRANCH.format('p = Abs(x)')}  {SCALED.format('s', 'r')}  y = Floor(s)",
        f"{SCALED.format('s', 'x')}  y = {LOOP.format('s', 'p = Floor(v)')}",
        f"y = {LOOP.format('x', 'whole = Floor(v)  ' + SCALED.format('p', 'whole'))}",
    ],
    ids=["out of a branch", "after a branch", "into a loop", "round a loop"],
)
def test_a_step_is_seen_across_the_edge_of_a_subgraph(body):
    constants = "<float times = {416}, float over = {640}, int64 two = {2}>"
    before = model(f"(float[1] x, bool c) => (float[1] y) {constants} {{ {body} }}")
    after = optimise(before)
    assert after.operators["Div"] == 1
    assert_same_results(before, after.model, {"x": np.float32([360]), "c": np.array(True)}, 0)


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


def test_a_value_that_a_branch_reads_is_not_quantised_for_it():
    """Without the second Transpose, the runtime's optimiser would quantise `a` for the If too."""
    before = model(
        """(float[3, 3] x, bool c) => (float[3, 3] y, float[3, 3] p)
    <float s = {0.08}, int8 z = {0}, float[3, 3] w = {1, 2, 3, 4, 5, 6, 7, 8, 9}> {
      a = Sin(x)
      y = If(c) <then_branch = t () => (float[3, 3] u) { u = Identity(a) },
                 else_branch = e () => (float[3, 3] v) { v = Neg(a) }>
      b = Transpose<perm = [1, 0]>(a)
      q = QuantizeLinear(b, s, z)
      d = DequantizeLinear(q, s, z)
      back = Transpose<perm = [1, 0]>(d)
      p = MatMul(back, w)
    }""",
        18,
    )
    x = np.random.default_rng(0).normal(size=(3, 3)).astype("f")
    optimised = start(optimise(before).model, LEVELS.ORT_ENABLE_ALL)
    assert_close(optimised.run(["y"], {"x": x, "c": np.array(True)}), [np.sin(x)], 1e-5)
