"""What the `test` lines in rules/ cannot say: subgraphs, whole pipelines and the summary."""

import numpy as np
import onnx
import pytest

from tests.harness import assert_equivalent, load, optimise, regraft

HEADER = '<ir_version: 9, opset_import: ["" : 18, "other" : 1]>\n'


def nested_if(condition):
    return f"""{HEADER}
    g (float[N] x, bool d) => (float[N] y, float[N] z) <bool c = {{{condition}}}> {{
      y, z = If(c) <
        then_branch = t () => (float[N] a, float[N] b) {{
          local = Abs(x)
          a = If(d) <then_branch = tt () => (float[N] p) {{ p = Exp(local) }},
                     else_branch = te () => (float[N] q) {{ q = Sin(local) }}>
          b = Identity(x)
        }},
        else_branch = e () => (float[N] r, float[N] s) {{
          r = If(c) <then_branch = et () => (float[N] u) {{ u = Cos(x) }},
                     else_branch = ee () => (float[N] v) {{ v = Tanh(x) }}>
          s = Neg(r)
        }}>
    }}"""


@pytest.mark.parametrize(
    ("condition", "left"),
    [(1, {"Abs": 1, "If": 1, "Exp": 1, "Sin": 1, "Identity": 1}), (0, {"Tanh": 1, "Neg": 1})],
)
def test_a_constant_if_becomes_its_branch(condition, left):
    result = optimise(nested_if(condition))
    assert result.operators == left
    assert_equivalent(nested_if(condition), result.model)


def test_an_if_on_a_proved_size_goes_from_a_loop_body():
    source = f"""{HEADER}
    g (float[N, 1] x) => (float[N, 1] y) <int64 count = {{3}}, int64 one = {{1}}, bool on = {{1}}> {{
      y = Loop(count, on, x) <body = b (int64 i, bool go, float[N, 1] t) => (bool again, float[N, 1] next) {{
        sizes = Shape(x)
        width = Gather(sizes, one)
        narrow = Equal(width, one)
        next = If(narrow) <then_branch = p () => (float[N, 1] a) {{ a = Add(t, x) }},
                           else_branch = q () => (float[N, 1] s) {{ s = Sub(t, x) }}>
        again = Identity(go)
      }}>
    }}"""
    result = optimise(source)
    assert "If" not in result.operators
    assert_equivalent(source, result.model)


def test_an_if_with_an_unknown_operator_stays():
    source = nested_if(1).replace("Cos(x)", "other.Log(x)").replace("Exp(local)", "other.Log(local)")
    assert optimise(source).operators["Log"] == 2


def test_a_branch_that_would_fail_stays_hidden_from_the_checker():
    source = f"""{HEADER}
    g (float[6] x, float[4] z) => (float[2, 3] y) <int64[1] two = {{2}}, int64[1] one = {{1}}, float low = {{-1e30}}> {{
      three = Add(two, one)
      sizes = Concat<axis=0>(two, three)
      target = Abs(sizes)
      rows = Reshape(x, target)
      total = ReduceSum<keepdims=0>(z)
      never = Less(total, low)
      same = Identity(never)
      y = If(same) <then_branch = t () => (a) {{ a = Add(rows, z) }}, else_branch = e () => (b) {{ b = Neg(rows) }}>
    }}"""
    result = optimise(source)
    assert "Identity" not in result.operators
    assert_equivalent(source, result.model)


def test_a_failing_operator_that_is_dead_holds_nothing_back():
    source = f"""{HEADER}
    g (float[3] x, float[4] z, bool c) => (float[3] y) {{
      same = Identity(x)
      y = If(c) <then_branch = t () => (a) {{ dead = Add(same, z) a = Abs(same) }},
                 else_branch = e () => (b) {{ b = Neg(same) }}>
    }}"""
    assert optimise(source, "--rules", "nop_identity").operators == {"If": 1, "Abs": 1, "Neg": 1}


def test_an_operator_is_folded_by_its_definition_in_the_standard():
    source = f"""{HEADER}
    g (float[8] x) => (float[8] y) <int64 size = {{8}}> {{
      window = HannWindow(size)
      y = Mul(x, window)
    }}"""
    result = optimise(source)
    assert result.operators == {"Mul": 1}
    assert_equivalent(source, result.model)


def test_the_summary_says_what_a_newer_opset_would_fuse(tmp_path):
    source = f"""{HEADER}
    g (float[N] x) => (float[N] y) <float root = {{1.4142135}}, float one = {{1.0}}, float half = {{0.5}}> {{
      a = Div(x, root)
      b = Erf(a)
      c = Add(b, one)
      d = Mul(x, c)
      y = Mul(d, half)
    }}"""
    onnx.save(load(source), tmp_path / "in.onnx")
    summary = regraft("opt", tmp_path / "in.onnx", "-o", tmp_path / "out.onnx").stdout
    assert summary.splitlines()[-1].split() == ["fuse_gelu", "20", "1"]
    assert optimise(source, "--opset", 20).operators == {"Gelu": 1}


@pytest.mark.parametrize("external", [False, True])
def test_large_weights_are_transposed_as_they_are_written(tmp_path, external):
    model = load(f"""{HEADER}
    g (float[N, 2, 150] x) => (float[N, 2, 150] y) <float gain = {{3.0}}> {{
      first = Transpose(a)
      second = Transpose(b)
      hidden = MatMul(x, first)
      product = MatMul(hidden, second)
      y = Mul(product, gain)
    }}""")
    random = np.random.default_rng(0)
    for name, shape in (("a", (200, 150)), ("b", (150, 200))):
        model.graph.initializer.append(onnx.numpy_helper.from_array(random.random(shape, np.float32), name))
    onnx.save(model, tmp_path / "in.onnx", save_as_external_data=external)
    result = optimise(tmp_path / "in.onnx")
    assert result.operators == {"MatMul": 2}
    assert_equivalent(tmp_path / "in.onnx", result.model)
