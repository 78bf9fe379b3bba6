"""regraft verify."""

import os
import re
from pathlib import Path

import onnx
import pytest

from tests.harness import assert_close, read_test_data, regraft, session

needs_z3 = pytest.mark.skipif(not Path(os.environ.get("REGRAFT_Z3", "none")).exists(), reason="$REGRAFT_Z3 is not set")

PAD_INTO = """{pool}(Pad(x, pads: p, value: 0.0), pads: q, ..rest)
  where let r = x.rank, len(p) == 2 * r, all([n >= 0 for n in p]), p[0] + p[1] + p[r] + p[r + 1] == 0
  => {pool}(x, pads: [a + b for a, b in q, slice(p, 2, r) + slice(p, r + 2, 2 * r)], ..rest);"""

WRONG = {
    "any_two_casts": ("exact", "Cast(Cast(x, ..), to: t, ..rest) => Cast(x, to: t, ..rest);"),
    "times_zero": ("exact", "Mul(x, z @ 0) where is_float(x.dtype), same_shape(x, z) => z;"),
    "plus_zero": ("exact", "Add(x, 0) where is_float(x.dtype) => x;"),
    "minus_itself": ("exact", "Sub(x, x) => Expand(x.dtype(0), Shape(x));"),
    "quotient_times_divisor": ("exact", "Mul(Div(a, b), b) where is_integer(a.dtype), same_shape(a, b) => a;"),
    "transposes_reversed": ("exact", "Transpose(Transpose(x, perm: p), perm: q) => Transpose(x, perm: pick(q, p));"),
    "pad_into_max_pool": ("exact", PAD_INTO.format(pool="MaxPool")),
    "one_f16_value": ("exact", "Equal(x, 1234.0) where x.dtype == f16 => Less(x, x);"),
    "reassociated": ("exact", "Add(Add(a, b), c) where is_float(a.dtype) => Add(a, Add(b, c));"),
    "not_commuting": ("exact", "Neg(Relu(x)) => Relu(Neg(x));"),
    "symbolic_size_is_not_one": ("exact", "ReduceSum(x, axes: [0]) where is_integer(x.dtype), !(x.shape[0] > 1) => x;"),
    "threshold_too_wide": ("exact", "Round(Min(Tanh(x), const c is f32[])) where float(c) > 0.499 => Round(Tanh(x));"),
    "empty_only_at_run_time": (
        "exact",
        "Flatten(x is [_, 2, 3]) where !is_static(x.shape[0]) => Reshape(x, [0, -1]);",
    ),
    "narrowing_dropped": ("rounding", "Cast(Cast(x is f32, to: f16), to: f32) => x;"),
    "epsilon_dropped": ("rounding", "Add(x, 1e-9) => x;"),
    "constant_off": ("rounding", "Div(x, 3.0) where is_float(x.dtype) => Mul(x, 0.3333);"),
    "nan_lost": ("rounding", "Mul(x, z @ 0) where is_float(x.dtype), same_shape(x, z) => z;"),
    "axis_ignored": ("rounding", "Log(Softmax(x, ..)) => LogSoftmax(x);"),
    "shape_changed": ("lossy", "Slice(x, _..., ..) => x;"),
}

RIGHT = {
    "transposes": ("exact", "Transpose(Transpose(x, perm: p), perm: q) => Transpose(x, perm: pick(p, q));"),
    "plus_minus_zero": ("exact", "Add(x, -0.0) where is_float(x.dtype) => x;"),
    "plus_zero": ("rounding", "Add(x, 0) => x;"),
    "reassociated": ("rounding", "Add(Add(a, b), c) => Add(a, Add(b, c));"),
    "term_lost_in_f64": ("rounding", "Sub(Add(Div(1.0, Exp(x is f32)), 1.0), 1.0) => Div(1.0, Exp(x));"),
    "reciprocal": ("rounding", "Div(x, 3.0) where is_float(x.dtype) => Mul(x, 1 / 3.0);"),
    "any_two_casts": ("lossy", "Cast(Cast(x, ..), to: t, ..rest) => Cast(x, to: t, ..rest);"),
    "split_and_joined": ("exact", "Concat(parts..., axis: a), (parts...) @ Split(x, axis: a, ..) => x;"),
}


def verify(folder, claim, body, *options, status=0, prelude=""):
    (folder / "my.rules").write_text(f"use onnx;\n{prelude}\n{claim} rule mine {{ {body} }}\n")
    return regraft("verify", folder / "my.rules", *options, status=status)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_rule_is_refuted_by_a_test_line_that_fails(tmp_path, name):
    claim, body = WRONG[name]
    report = verify(tmp_path, claim, body, "--z3", "none", status=1).stdout
    assert "0 passed, 1 refuted, 0 not checked" in report
    line = re.search(r"= (test .*;)", report)[1]
    (tmp_path / "my.rules").write_text(f"use onnx;\n{claim} rule mine {{ {body} {line} }}\n")
    assert "0 passed, 1 failed" in regraft("test", tmp_path / "my.rules", status=1).stdout


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_rule_passes(tmp_path, name):
    count = re.search(r"on (\d+) instances", verify(tmp_path, *RIGHT[name]).stdout)[1]
    assert int(count) > 100


def test_a_counterexample_is_minimal_and_repeats(tmp_path):
    reports = [verify(tmp_path, *WRONG["plus_zero"], "--seed", 7, status=1).stdout for _ in range(2)]
    assert reports[0] == reports[1]
    assert re.search(r"test \(x: f32\[\]\) Add\((x, f32\(0\)|f32\(0\), x)\) unchanged;", reports[0])
    assert "x = f32(-0.0)" in reports[0]


def test_a_saved_counterexample_holds_in_onnx_runtime(tmp_path):
    verify(tmp_path, *WRONG["transposes_reversed"], "--save", tmp_path / "saved", status=1)
    model = onnx.load(tmp_path / "saved/mine/model.onnx")
    data = tmp_path / "saved/mine/test_data_set_0"
    inputs = {"x": read_test_data(data, "input")[0]}
    assert_close(session(model).run(None, inputs), read_test_data(data, "output"))
    regraft("opt", tmp_path / "saved/mine/model.onnx", "--rules", tmp_path / "my.rules", "-o", tmp_path / "out.onnx")
    with pytest.raises(AssertionError):
        assert_close(session(onnx.load(tmp_path / "out.onnx")).run(None, inputs), read_test_data(data, "output"))


def test_narrow_inputs_are_swept(tmp_path):
    assert "exhaustive on" in verify(tmp_path, "exact", "Neg(Neg(x is (f16 | i8))) => x;", "--z3", "none").stdout


@needs_z3
def test_wide_inputs_are_proved_only_with_z3(tmp_path):
    body = "Neg(Neg(x is (f32 | i64))) => x;"
    assert "proved on" in verify(tmp_path, "exact", body).stdout
    assert re.search(r"tested on \d+ instances\n", verify(tmp_path, "exact", body, "--z3", "none").stdout)


@needs_z3
def test_z3_finds_the_one_input_in_four_billion(tmp_path):
    body = "Equal(Mul(x is i32, 12345), 777) where !is_constant(x) => Less(x, x);"
    verify(tmp_path, "exact", body, "--z3", "none")
    value = re.search(r"x = i32\S*\((-?\d+)\)", verify(tmp_path, "exact", body, status=1).stdout)[1]
    assert int(value) * 12345 % 2**32 == 777


def test_the_absence_of_z3_is_reported(tmp_path):
    assert "Z3 is absent" in verify(tmp_path, *RIGHT["transposes"], "--z3", tmp_path / "libz3.so").stderr


@pytest.mark.parametrize(
    ("prelude", "body", "reason"),
    [
        ("", "Neg(x) where x.rank > 99 => x;", "it never fired"),
        ("extern fn likes(x: value) -> bool;", "Neg(x) where likes(x) => x;", "it calls `extern fn likes`"),
        ("dialect odd { op Odd(x: T) -> (y: T) { pure; same_shape; } }", "Odd(x) => x;", "cannot evaluate Odd"),
    ],
)
def test_a_rule_that_is_not_checked_fails_the_run(tmp_path, prelude, body, reason):
    assert f"not checked: {reason}" in verify(tmp_path, "exact", body, status=1, prelude=prelude).stdout


def test_an_unknown_rule_is_an_error(tmp_path):
    assert "did you mean `mine`" in verify(tmp_path, *RIGHT["transposes"], "--rule", "mime", status=1).stderr


@pytest.mark.parametrize(
    "graph",
    [
        "If(c, then_branch: Relu(x), else_branch: Neg(x))",
        "Abs(If(c, then_branch: If(c, then_branch: Neg(x), else_branch: f32[2](1)), else_branch: Neg(Relu(x))))",
    ],
)
def test_a_test_line_may_have_subgraphs_of_new_operators(tmp_path, graph):
    verify(tmp_path, "exact", f"Abs(Abs(x)) => Abs(x); test (c: bool[], x: f32[2]) {graph} unchanged;", "--z3", "none")
    assert "1 passed, 0 failed" in regraft("test", tmp_path / "my.rules").stdout
