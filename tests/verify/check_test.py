"""regraft opt --check."""

import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import onnxruntime
import pytest

from tests.harness import RUNTIME_LIBRARY, TRAPS, regraft

HEADER = '<ir_version: 10, opset_import: ["" : 21, "com.example" : 1, "com.microsoft" : 1]>\n'
CHAIN = """g (float[N, 4] x) => (float[N, 4] y) {
  a = Identity(x)  b = Neg(a)  c = Neg(b)  [guilty] d = Abs(c)  e = Identity(d)  f = Neg(e)  y = Neg(f)
}"""
SHIFT = "g (float[N] x) => (float[N] y) <float c = {1e-9}> { y = Add(x, c) }"


@pytest.fixture(autouse=True)
def _without_the_runtime(monkeypatch):
    monkeypatch.setenv("REGRAFT_ONNXRUNTIME", "none")


@pytest.fixture
def _with_the_runtime(monkeypatch):
    monkeypatch.setenv("REGRAFT_ONNXRUNTIME", str(RUNTIME_LIBRARY))


def check(folder, graph, rules="", *options, status=0):
    (folder / "out.onnx").unlink(missing_ok=True)
    (folder / "in.onnxtxt").write_text(HEADER + graph)
    (folder / "my.rules").write_text("use onnx;\nuse noops;\n" + rules)
    chosen = ["--rules", folder / "my.rules"] if rules else []
    done = regraft("opt", folder / "in.onnxtxt", "-o", folder / "out.onnx", "--check", *chosen, *options, status=status)
    assert (folder / "out.onnx").exists() == (status == 0)
    return done.stderr


@pytest.mark.parametrize("trap", TRAPS, ids=lambda path: path.stem)
def test_the_standard_rules_pass_on_each_trap(trap, tmp_path):
    assert "the results agree" in regraft("opt", trap, "-o", tmp_path / "out.onnx", "--check").stderr


def test_a_wrong_rewrite_is_found_among_right_ones(tmp_path):
    rules = "exact rule drop_abs { Abs(x) => x; }\nset default { nop_identity; double_negation; drop_abs; }"
    message = check(tmp_path, CHAIN, rules, "--report", tmp_path / "report.json", status=1)
    assert "rewrite 3 changes the results: the exact rule `drop_abs`" in message
    assert "my.rules:3) at Abs `guilty`" in message
    assert not (tmp_path / "report.json").exists()


def test_degenerate_inputs_show_a_dropped_epsilon(tmp_path):
    assert "`drop`" in check(tmp_path, SHIFT, "rounding rule drop { Add(x, const _) => x; }", status=1)


@pytest.mark.parametrize(("name", "three"), [("float", "3"), ("float16", "16896")])
def test_rounding_is_allowed_only_to_a_rule_that_claims_it(tmp_path, name, three):
    graph = "g (T[N, 64] x) => (T[N, 64] y) <T c = {C}> { y = Div(x, c) }".replace("T", name).replace("C", three)
    rule = "rule times { Div(x, const c) => Mul(x, 1 / float(c)); }"
    assert "`times`" in check(tmp_path, graph, "exact " + rule, status=1)
    check(tmp_path, graph, "rounding " + rule)


def test_a_lost_random_draw_is_a_fault(tmp_path):
    graph = "g (float[4] x) => (float[4] y) { a = RandomNormalLike(x)  b = RandomNormalLike(x)  y = Sub(a, b) }"
    check(tmp_path, graph)
    rule = "exact rule same { RandomNormalLike(x) => x; }"
    assert "`same`" in check(tmp_path, graph, rule, status=1)


def test_indices_stay_in_the_range_that_the_model_accepts(tmp_path):
    graph = "g (int64[N, 50] i) => (float[N, 50] y) <float[2] t = {1, -2}> { a = Gather(t, i)  y = Abs(a) }"
    check(tmp_path, graph)
    assert "`drop`" in check(tmp_path, graph, "exact rule drop { Abs(x) => x; }", status=1)


def test_a_model_that_cannot_be_evaluated_does_not_pass(tmp_path):
    message = check(tmp_path, "g (float[2] x) => (float[2] y) { y = com.example.Mystery(x) }", status=1)
    assert "cannot be checked" in message
    assert "Mystery" in message


def test_the_verdict_does_not_depend_on_a_name(tmp_path):
    graph = "g (int32[4] x) => (int32[4] exact_y) { exact_y = Sign(x) }"
    assert "`bad`" in check(tmp_path, graph, "exact rule bad { Sign(x is i32) => Div(x, Abs(x)); }", status=1)


@pytest.mark.usefixtures("_with_the_runtime")
@pytest.mark.parametrize("trap", TRAPS, ids=lambda path: path.stem)
def test_the_standard_rules_pass_on_each_trap_in_the_runtime(trap, tmp_path):
    message = regraft("opt", trap, "-o", tmp_path / "out.onnx", "--check").stderr
    assert ("inputs, in the evaluator" in message) == (trap.stem != "size-expand-constant")
    assert "inputs, in ONNX Runtime" in message or "fp8" in trap.stem


@pytest.mark.usefixtures("_with_the_runtime")
def test_the_runtime_judges_what_the_evaluator_cannot_run(tmp_path):
    graph = "g (float[N] x) => (float[N] y) { a = Identity(x)  [guilty] b = Abs(a)  y = com.microsoft.Gelu(b) }"
    assert f"inputs, in ONNX Runtime {onnxruntime.__version__}" in check(tmp_path, graph)
    message = check(tmp_path, graph, "exact rule drop { Abs(x) => x; }\nset default { noops; drop; }", status=1)
    assert "rewrite 2 changes the results: the exact rule `drop`" in message


@pytest.mark.usefixtures("_with_the_runtime")
def test_the_runtime_finds_what_it_cannot_load_after_a_rule_or_an_upgrade(tmp_path):
    graph = "g (double[2] x) => (double[2] y) { y = Exp(x) }"
    message = check(
        tmp_path, graph, "exact rule wide { Exp(x) => Add(Sinh(x), Cosh(x)); }", "--target", "onnx", status=1
    )
    assert "`wide`" in message
    assert "no longer loads" in message
    graph = "g (float[1, 1, 2, 2] x) => (float[1, 1, 1, 1] y) { y = GlobalLpPool(x) }"
    assert "before any rule runs" in check(tmp_path, graph, "", "--target", "onnx", "--opset", 22, status=1)


@pytest.mark.usefixtures("_with_the_runtime")
def test_a_shape_that_is_drawn_at_random_is_no_fault(tmp_path):
    graph = """g (float[999] x) => (int64[1, ?] y) {
      a = Identity(x)  b = RandomNormalLike(a)  c = Relu(b)  y = NonZero(c)
    }"""
    assert "agree" in check(tmp_path, graph)


def test_the_runtime_is_found_beside_the_python_on_the_path(tmp_path, monkeypatch):
    monkeypatch.delenv("REGRAFT_ONNXRUNTIME")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    assert "inputs, in ONNX Runtime" in check(tmp_path, CHAIN)


def test_the_users_own_inputs_are_tried(tmp_path):
    graph = "g (int64[1] x) => (int64[1] y) <int64 most = {100000}> { y = Min(x, most) }"
    rule = "exact rule drop { Min(x, const _) => x; }"
    check(tmp_path, graph, rule)
    np.save(tmp_path / "x.npy", np.array([100001]))
    assert "was 100000" in check(tmp_path, graph, rule, "--input", f"x={tmp_path / 'x.npy'}", status=1)


@pytest.mark.parametrize(("declared", "saved"), [("float8e4m3fn", "float8_e5m2"), ("float8e5m2", "float8_e4m3fn")])
def test_a_file_of_one_fp8_format_is_not_read_as_another(tmp_path, declared, saved):
    graph = f"g ({declared}[1] x) => (float[1] y) {{ y = Cast<to=1>(x) }}"
    np.save(tmp_path / "x.npy", np.ones(1, getattr(ml_dtypes, saved)))
    assert "f8e5m2" in check(tmp_path, graph, "", "--input", f"x={tmp_path / 'x.npy'}", status=1)
    np.save(tmp_path / "x.npy", np.ones(1, getattr(ml_dtypes, declared.replace("8e", "8_e"))))
    check(tmp_path, graph, "", "--input", f"x={tmp_path / 'x.npy'}")


@pytest.mark.parametrize("name", ["y", "exact_y", "not_implemented", "undefined", "too_large"])
def test_the_name_of_a_value_has_no_bearing_on_the_verdict(tmp_path, name):
    graph = f"g (int32[4] x) => (int32[4] {name}) {{ {name} = Sign(x) }}"
    rules = "exact rule bad { Sign(x is i32) => Div(x, Abs(x)); }"
    assert "an integer is divided by zero" in check(tmp_path, graph, rules, status=1)
