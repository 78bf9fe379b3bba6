"""Changing a model's interface and layout with `regraft opt`, and the summaries of `opt` and `show`."""

import subprocess

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.harness import REGRAFT, assert_close, assert_equivalent, load, optimise, regraft, session

HEADER = '<ir_version: 10, opset_import: ["" : 18, "mine" : 1]> g '
CHAIN = """(float[n, ?] x, float[n, 1] bias) => (float[n, ?] y) {
    [first] shifted = Add(x, bias)  [second] copied = Identity(shifted)  [third] raised = Exp(copied)
    y = Neg(raised) }"""


def saved(model, folder):
    onnx.save(load(HEADER + model) if isinstance(model, str) else model, folder / "in.onnx")
    return folder / "in.onnx"


def interface(values):
    return {v.name: [d.dim_param or d.dim_value or None for d in v.type.tensor_type.shape.dim] for v in values}


def layer():
    model = load(HEADER + "(float[n, 40] x) => (float[n, 50] y) { a = Identity(x)  y = MatMul(a, w) }")
    model.graph.initializer.append(numpy_helper.from_array(np.arange(2000, dtype="f").reshape(40, 50), "w"))
    return model


def test_a_shape_fixes_unnamed_sizes_and_reaches_the_outputs():
    after = optimise(HEADER + CHAIN, "--shape", "x=2,5", "--shape", "bias=2,1").model
    assert interface(after.graph.input) == {"x": [2, 5], "bias": [2, 1]}
    assert interface(after.graph.output) == {"y": [2, 5]}


def test_a_fixed_size_can_become_a_name():
    after = optimise(HEADER + "(float[1, 3] x) => (float[1, 3] y) { y = Neg(x) }", "--shape", "x=batch,3").model
    assert interface(after.graph.output) == {"y": ["batch", 3]}


def test_a_cut_keeps_just_what_lies_between():
    after = optimise(HEADER + CHAIN, "--from", "copied", "--to", "raised", "--shape", "copied=2,3").model
    onnx.checker.check_model(after, full_check=True)
    assert (interface(after.graph.input), interface(after.graph.output)) == ({"copied": [2, 3]}, {"raised": [2, 3]})
    assert_close(session(after).run(None, {"copied": np.zeros((2, 3), "f")})[0], np.ones((2, 3), "f"))


def test_a_cut_removes_unknown_operators_and_follows_subgraphs():
    model = """(float[2] x, bool c, float[2] other) => (float[2] y) {
        a = Neg(x)  b = If(c) <then_branch = t () => (float[2] p) { p = Exp(a) },
                               else_branch = e () => (float[2] q) { q = Abs(x) }>
        y = mine.Thing(b, other) }"""
    after = optimise(HEADER + model, "--to", "b", "--from", "a", "--check")
    assert after.operators == {"If": 1, "Exp": 1, "Abs": 1}
    assert list(interface(after.model.graph.input)) == ["x", "c", "a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--to", "rised"], "the model has no value `rised`; the nearest are `raised`"),
        (["--shape", "bais=1,1"], "the model has no input `bais`; the nearest are `bias`, `x`"),
        (["--keep", "secnod"], "no node has a name like `secnod`; the nearest are `second`"),
        (["--shape", "x=1"], "`x` is f32[n, _], so it cannot have 1 axes"),
        (["--shape", "x=1,-1"], "`-1` is neither a size nor a name"),
        (["--shape", "x=2,2", "--shape", "bias=3,1"], "Add `first` does not fit the new inputs"),
        (["--from", "raised", "--to", "copied"], "no output depends on `raised`"),
        (["--external-data", "../weights"], "a file name of its own"),
        (["--external-data", "in.onnx"], "would overwrite a model"),
    ],
)
def test_mistakes(options, message, tmp_path):
    assert message in regraft("opt", saved(CHAIN, tmp_path), "-o", tmp_path / "out.onnx", *options, status=1).stderr
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize("glob", ["second", "sec*", "cop?ed"])
def test_kept_nodes_stay(glob):
    assert "Identity" not in optimise(HEADER + CHAIN).operators
    assert "Identity" in optimise(HEADER + CHAIN, "--keep", glob).operators


def test_defaults_become_constants_only_when_asked():
    model = HEADER + "(float[2] x, float[2] k) => (float[2] y) <float[2] k = {1, 1}> { a = Mul(x, k)  y = Neg(a) }"
    assert "Mul" in optimise(model).operators
    after = optimise(model, "--constant-initializers", "--check")
    assert (after.operators, list(interface(after.model.graph.input))) == ({"Neg": 1}, ["x"])


def test_value_info_is_what_inference_found():
    after = optimise(HEADER + CHAIN, "--value-info", "--shape", "x=n,7").model
    assert {name: sizes[1] for name, sizes in interface(after.graph.value_info).items()} == {"shifted": 7, "raised": 7}
    onnx.checker.check_model(after, full_check=True)


def test_external_data_is_named_replaced_and_taken_back(tmp_path):
    source, out = saved(layer(), tmp_path), tmp_path / "out.onnx"
    (tmp_path / "weights.bin").write_text("stale")
    regraft("opt", source, "-o", out, "--external-data", "weights.bin", "--check")
    assert out.stat().st_size < 1000
    assert_equivalent(layer(), onnx.load(out))
    other = tmp_path / "other.onnx"
    assert "needs it" in regraft("opt", out, "-o", other, "--external-data", "weights.bin", status=1).stderr
    regraft("opt", out, "-o", other, "--no-external-data")
    assert_equivalent(layer(), onnx.load(other, load_external_data=False))


def test_a_dash_is_standard_output(tmp_path):
    done = subprocess.run([REGRAFT, "opt", saved(layer(), tmp_path), "-o", "-"], capture_output=True, check=True)
    assert_equivalent(layer(), onnx.load_from_string(done.stdout))


def test_a_set_can_be_disabled():
    assert "Identity" in optimise(HEADER + CHAIN, "--disable", "noops").operators


def test_a_default_of_ones_own_does_not_hide_the_standard_one(tmp_path):
    (tmp_path / "own.rules").write_text(
        "use onnx;\nexact rule double_abs { Abs(Abs(x)) => Abs(x); }\npipeline default { double_abs; }"
    )
    model = HEADER + "(float[2] x) => (float[2] y) { a = Abs(x)  b = Abs(a)  c = Identity(b)  y = Neg(c) }"
    after = optimise(model, "--rules", tmp_path / "own.rules", "--rules", "default")
    assert after.report["rules"] == {"double_abs": 1, "nop_identity": 1}


def test_the_work_is_counted(tmp_path):
    work = optimise(layer(), "--dim", "n=3").report["work_after"]
    assert work == {"bytes": 8000, "parameters": 2000, "multiply_adds": 6000, "bytes_moved": 4 * (120 + 2000 + 150)}
    printed = regraft("opt", saved(layer(), tmp_path), "-o", tmp_path / "out.onnx").stdout
    assert "multiply-adds       2 k       2 k  with each dynamic size at 1\n" in printed


def test_convolutions_and_attention_are_counted():
    model = """(float[1, 4, 8, 8] x, float[6, 2, 3, 3] w, float[1, 2, 5, 4] q, float[1, 1, 7, 4] k)
        => (float[1, 6, 6, 6] y, float[1, 2, 5, 4] z) { y = Conv <group = 2> (x, w)  z = Attention(q, k, k) }"""
    report = optimise(HEADER.replace("18", "23") + model).report
    assert report["work_before"]["multiply_adds"] == 216 * 18 + 2 * (2 * 5 * 7 * 4)


def test_a_large_model_is_shown_on_one_screen(tmp_path):
    inputs, outputs = (", ".join(f"float[n] {name}{at}" for at in range(200)) for name in ("past", "present"))
    nodes = "  ".join(f"present{at} = Neg(past{at})" for at in range(200))
    source = saved(f"({inputs}) => ({outputs}) {{ {nodes} }}", tmp_path)
    shown = regraft("show", source).stdout
    assert "input  past*: f32[n]  (200 of them)\n" in shown
    assert "200 operators: 200 Neg\n" in shown
    assert len(shown.splitlines()) < 12
    assert len(regraft("show", source, "--all").stdout.splitlines()) == 600


def test_a_size_with_a_new_name_keeps_its_old_one_nowhere():
    graph = """(float[n, 4] x, float[n, 4] z) => (float[?, 4] y, float[n, 4] b)
      <float[n, 4] a, float[n, 4] c, float[n, 4] d> {
      a = Tanh(x)  b = Exp(a)  c = Sin(z)  d = Cos(c)  y = Concat<axis = 0>(b, d) }"""
    after = optimise(HEADER + graph, "--shape", "x=m,4").model
    assert interface(after.graph.output)["b"] == ["m", 4]
    assert session(after).run(None, {"x": np.ones((3, 4), "f"), "z": np.ones((2, 4), "f")})[0].shape == (5, 4)


def test_no_file_of_a_run_is_written_over_another(tmp_path):
    source, rules = saved(layer(), tmp_path), tmp_path / "my.rules"
    rules.write_text("use onnx;")
    regraft("opt", source, "-o", source, "--external-data", "weights")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for options in (
        ["--external-data", "r.json", "--report", tmp_path / "r.json"],
        ["--external-data", "my.rules", "--rules", rules],
        ["--html", tmp_path / "weights"],
    ):
        assert "would overwrite" in regraft("opt", source, "-o", tmp_path / "out.onnx", *options, status=1).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
