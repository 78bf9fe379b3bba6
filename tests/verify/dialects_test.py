"""regraft verify on any dialect: what it draws, what it owns up to, and what it keeps apart."""

import os
import re
from pathlib import Path

import onnx
import pytest

from tests.harness import ROOT, read_test_data, regraft, session

needs_z3 = pytest.mark.skipif(not Path(os.environ.get("REGRAFT_Z3", "none")).exists(), reason="$REGRAFT_Z3 is not set")

DIALECT = """use onnx;
fn only_if(condition: bool, x: value) -> value = [x][condition ? 0 : 1];
dialect own {
  op Times(x: T, by: int) -> (y: T) { T in i32; => Mul(x, by); }
  op Gain(x: T, by: float = 1.0) -> (y: T) { T in f32; => Mul(x, by); }
  op Offset(x: T, code: int = 0) -> (y: T) { T in i32; => code == 7777 ? Neg(x) : x; }
  op Curve(x: T, kind: string = "flat") -> (y: T) { T in f32; => kind == "bent" ? Relu(x) : x; }
  op Listed(x: T, how: string = "a") -> (y: T) { T in f32; how in ["a", "b", "c"]; => how in ["a", "b"] ? x : Neg(x); }
  op Smooth(x: T, style: string = "none") -> (y: T) { T in f32; => Gelu(x, approximate: style); }
  op Turn(x: T, order: [int]) -> (y: T) { => Transpose(only_if(len(order) == x.rank, x), perm: order); }
  op Weigh(x: T, weights: [float]) -> (y: T) { T in f32; => Mul(x, weights[0]); }
  op Bias(x: T, b?: T) -> (y: T) { T in i32; => b ? Add(x, b) : x; }
  op Spike(x: T) -> (y: T) { T in f32; => Where(Equal(x, 12345.0), 0.0, x); }
  op Root(x: T) -> (y: T) { T in f32; => Sqrt(x); }
  op Narrow(x: T) -> (y: T) { T in f32; => Cast(Cast(x, to: f16), to: f32); }
  op Teams(x: T, w: T, teams: int = 1) -> (y: T) { T in f32; => Conv(x, w, group: teams); }
  op Half(x: T, form: int = 0) -> (y: T) { T in f32; same_shape; => only_if(form == 0, x); }
  op Sealed(x: T, blob?: opaque) -> (y: T) { T in f32; => x; }
  op Count(x: T) -> (y: T) { T in i32; => Mul(x, int(product(x.shape))); }
  op Even(x: T, n: int) -> (y: T) { T in i32; valid if n % 2 == 0; => Mul(x, n % 2 + 1); }
  op Two(x: T) -> (y: T, extra?: T) { => (Neg(x), Abs(x)); }
  op Unknown(x: T) -> (y: T) { same_shape; }
  op Outer(x: T, code: int) -> (y: T) { pure; T in i32; => Offset(x, code: code + 1); }
  op Cap(x: T, most: float) -> (y: T) { pure; T in f32; => Min(x, most); }
  op Partly(x: T, n: int = 0) -> (y: T) { pure; same_shape; => n > 5 ? Unknown(x) : x; }
  op Worded(x: T, how: string = "a") -> (y: T) { pure; same_shape; how in ["a", "b", "c"]; => only_if(how != "c", x); }
  extend Bias, Count, Curve, Even, Gain, Half, Listed, Narrow, Offset, Root, Sealed, Smooth, Spike, Teams, Times, Turn,
    Two, Unknown, Weigh { pure; }
  op Show(x: T) -> (y: T) { T in i32; same_shape; => x; }
}
"""

ADD_CONVOLUTIONS = """Add(sole {op}(a, const wa, ..attrs), sole {op}(b, const wb, ..attrs))
  where a.shape[0] == b.shape[0], slice(a.shape, 2, 9) == slice(b.shape, 2, 9),
    wa.shape[0] == wb.shape[0], slice(wa.shape, 2, 9) == slice(wb.shape, 2, 9)
  => {op}(Concat(a, b, axis: 1), Concat(wa, wb, axis: 1), ..attrs);
  test (a: f32[1, 1, 4, 4], b: f32[1, 2, 4, 4]) Add({op}(a, f32[1, 1, 1, 1](1)), {op}(b, f32[1, 2, 1, 1](2, 3)))
    => {op}(Concat(a, b, axis: 1), f32[1, 3, 1, 1](1, 2, 3));"""

WRONG = {
    "any_integer": ("exact", "Times(Times(x, by: a), by: b) where a == b => Times(x, by: a);"),
    "integer_of_the_rule": ("exact", "Times(x, by: a) where a > 5000, a < 5002 => x;"),
    "integer_of_the_body": ("exact", "Offset(x, ..) => x;"),
    "integer_of_an_inner_body": ("exact", "Outer(x, ..) => x;"),
    "multiple": ("exact", "Times(x, by: n) where n > 0, n % 512 == 0 => Times(x, by: 512);"),
    "infinity": ("exact", "Cap(x, most: m) where m == inf || m == 6.0 => Cap(x, most: 6.0);"),
    "many_axes": ("exact", "Times(x, by: -1) => x.rank == 6 ? x : Neg(x);"),
    "float": ("rounding", "Gain(Gain(x, by: a), by: b) => Gain(x, by: a + b);"),
    "string_of_the_body": ("exact", "Curve(x, ..) => x;"),
    "string_of_the_schema": ("exact", "Listed(x, ..) => x;"),
    "string_that_the_body_passes_on": ("exact", "Smooth(x, ..) => Smooth(x);"),
    "permutation": ("exact", "Turn(Turn(x, order: p), order: q) => Turn(x, order: pick(q, p));"),
    "list_of_floats": ("exact", "Weigh(x, weights: w) => Gain(x, by: w[-1]);"),
    "optional_input": ("exact", "Bias(x, _?) => x;"),
    "element_of_the_body": ("exact", "Spike(x) => x;"),
    "size_of_the_rule": ("exact", "Count(x is [n]) where n > 100 => x;"),
    "domain_left_in_a_body": ("rounding", "Abs(x) => Mul(Root(x), Root(x));"),
    "narrowing_in_a_body": ("rounding", "Narrow(x) => x;"),
    "groups": ("rounding", ADD_CONVOLUTIONS.format(op="Conv")),
    "groups_by_another_name": ("rounding", ADD_CONVOLUTIONS.format(op="Teams")),
    "every_mode_of_onnx": (
        "rounding",
        'Resize(x, none, const s, mode: m) where m != "linear" => Resize(x, none, s);',
    ),
    "result_that_an_effect_reads": ("exact", "Neg(x is i32) => x; test (x: i32[2]) Show(Neg(x)) => Show(x);"),
}


def verify(folder, claim, body, *options, status=0):
    (folder / "my.rules").write_text(f"{DIALECT}{claim} rule mine {{ {body} }}\n")
    return regraft("verify", folder / "my.rules", *options, status=status).stdout


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_rule_is_refuted(tmp_path, name):
    assert "0 passed, 1 refuted" in verify(tmp_path, *WRONG[name], "--z3", "none", status=1)


@pytest.mark.parametrize(
    "body",
    [
        "Even(x, ..) => x;",
        "Neg(x) => Two(x); test (x: f32[2]) Neg(x) => Two(x);",
        "Two(x) => Neg(x);",
    ],
)
def test_a_right_rule_passes_with_all_varied(tmp_path, body):
    assert "never varied" not in verify(tmp_path, "exact", body, "--z3", "none", "--effort", 0.2)


def test_what_a_guard_fixes_is_reported_and_passes(tmp_path):
    assert "; never varied: Times.by\n" in verify(
        tmp_path, "exact", "Times(x, by: a) where a == 1 => x;", "--z3", "none"
    )


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("Half(x, ..) => x;", "Half.form"),
        ("Sealed(x, ..) => x;", "Sealed.blob"),
        ("Worded(x, ..) => x;", "Worded.how"),
        ("{Half | Unknown}(x) => x;", "Unknown"),
    ],
)
def test_a_rule_that_lets_through_what_was_never_varied_is_not_checked(tmp_path, body, name):
    report = verify(tmp_path, "exact", body, "--z3", "none", "--effort", 0.2, status=1)
    assert f"not checked: the pattern lets through what was never varied: {name}\n" in report


@pytest.mark.parametrize(
    "body",
    [
        "Partly(x, ..) => x;",
        "Neg(x) => x.rank == 2 ? Unknown(x) : Two(x);",
        "$op(x) where op == Unknown || op == Identity => x; test (x: f32[2]) Unknown(x) => x;",
    ],
)
def test_a_rule_that_sometimes_needs_an_operator_without_a_body_is_not_checked(tmp_path, body):
    assert "not checked" in verify(tmp_path, "exact", body, "--z3", "none", "--effort", 0.2, status=1).splitlines()[0]


@pytest.mark.parametrize(
    "text",
    [
        "exact rule r(limit: int = 1000) { Times(x, by: n) where n == 1 || n > limit => x; }",
        """dialect old(version: 2) {
          op V(x: T) -> (y: T) { pure; => Neg(x); }
          op V since 2 (x: T) -> (y: T) { pure; => x; }
        }
        exact rule r { V(x) => x; }""",
    ],
    ids=["default of a parameter", "early version"],
)
def test_what_lies_outside_a_rules_body_is_drawn_too(tmp_path, text):
    (tmp_path / "my.rules").write_text(DIALECT + text)
    assert "0 passed, 1 refuted" in regraft("verify", tmp_path / "my.rules", "--z3", "none", status=1).stdout


@needs_z3
def test_z3_proves_and_refutes_through_bodies(tmp_path):
    body = "Bias(x, Times(x, by: 2)) => Times(x, by: 3);"
    assert "for every input" in verify(tmp_path, "exact", body, "--effort", 0.2)
    assert "for every input" not in verify(tmp_path, "exact", body, "--effort", 0.2, "--z3", "none")
    body = "Equal(Times(x, by: 12345), 777) where !is_constant(x) => Less(x, x);"
    verify(tmp_path, "exact", body, "--z3", "none")
    value = re.search(r"x = i32\S*\((-?\d+)\)", verify(tmp_path, "exact", body, status=1))[1]
    assert int(value) * 12345 % 2**32 == 777


@needs_z3
def test_a_body_that_looks_at_shapes_is_not_proved_from_one_element(tmp_path):
    body = "Count(x) where x.rank == 1 => Times(x, by: int(x.shape[0]));"
    instances, covered = re.search(r"on (\d+) instances, (\d+) of them", verify(tmp_path, "exact", body)).groups()
    assert int(covered) < int(instances) / 2


@pytest.mark.parametrize("seed", range(4))
def test_a_counterexample_is_a_model_that_onnx_runtime_runs(tmp_path, seed):
    """The evaluator alone would run a DequantizeLinear with the wrong number of scales, if its result is empty."""
    body = """MatMul(DequantizeLinear(a is u8, const sa is f32[]), DequantizeLinear(b is u8[_, _], const sb, axis: 1))
      where sb.rank == 1, all_finite(sa), all_finite(sb) => Mul(Cast(MatMulInteger(a, b), to: f32), Mul(sa, sb));
      test (a: u8[m, 2], b: u8[2, 2]) MatMul(DequantizeLinear(a, f32(0.5)), DequantizeLinear(b, f32[2](1, 2)))
        => Mul(Cast(MatMulInteger(a, b), to: f32), f32[2](0.5, 1));"""
    verify(tmp_path, "rounding", body, "--seed", seed, "--z3", "none")
    wrong = body.replace("Mul(sa, sb)", "Add(sa, sb)")
    verify(tmp_path, "rounding", wrong, "--seed", seed, "--z3", "none", "--save", tmp_path / "saved", status=1)
    model = onnx.load(tmp_path / "saved/mine/model.onnx")
    model.opset_import[0].version, model.ir_version = min(model.opset_import[0].version, 21), 10
    inputs = read_test_data(tmp_path / "saved/mine/test_data_set_0", "input")
    session(model).run(None, {declared.name: value for declared, value in zip(model.graph.input, inputs, strict=True)})


def test_a_verdict_does_not_depend_on_the_files_beside_it(tmp_path):
    alone = verify(tmp_path, "rounding", "Gain(x, ..) => x;", "--z3", "none", status=1)
    (tmp_path / "a.rules").write_text(
        "use onnx; dialect own { op Gain(x: T) -> (y: T) { pure; } } fragile $_(_..., ..);"
    )
    (tmp_path / "z.rules").write_text("use my; test (x: f32[5]) Gain(x, by: 9.0) => x;")
    assert regraft("verify", tmp_path, "--z3", "none", status=1).stdout == alone


@pytest.mark.parametrize(
    ("path", "count"),
    [("examples/mlir/arith.rules", 6), ("examples/torch_compile/aten.rules", 5), ("tests/verify/dialects", 30)],
)
def test_the_rules_of_other_dialects_are_all_checked(path, count):
    report = regraft("verify", ROOT / path, "--z3", "none", "--effort", 0.2).stdout
    assert f"{count} passed, 0 refuted, 0 not checked" in report
