"""regraft opt --check."""

import pytest

from tests.harness import TRAPS, regraft

HEADER = '<ir_version: 10, opset_import: ["" : 21, "com.example" : 1]>\n'
CHAIN = """g (float[N, 4] x) => (float[N, 4] y) {
  a = Identity(x)  b = Neg(a)  c = Neg(b)  [guilty] d = Abs(c)  e = Identity(d)  f = Neg(e)  y = Neg(f)
}"""
SHIFT = "g (float[N] x) => (float[N] y) <float c = {1e-9}> { y = Add(x, c) }"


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
