"""Axes that share a name keep their own sizes, in ONNX Runtime."""

import numpy as np
import pytest

from tests.harness import optimise, session
from tests.rules.runtime import FAILURES, assert_same_results, model


def noise(**shapes):
    random = np.random.default_rng(0)
    return {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}


def test_a_name_is_one_size_only_among_axes_that_must_be_equal():
    graph = "(float[n] a, float[n] b) => (int64[1] p, int64[1] q, float[?] c) {{ p = Shape(a)  q = Shape(b)  c = {} }}"
    apart = model(graph.format("Concat<axis=0>(a, b)"))
    assert_same_results(apart, optimise(apart).model, noise(a=2, b=3))
    assert optimise(apart, "--trust-shapes").operators["Shape"] == 1
    assert optimise(model(graph.format("MatMul(a, b)"))).operators["Shape"] == 1


@pytest.mark.parametrize(("a", "b"), [(1, 3), (3, 1), (3, 3)])
def test_broadcasting_does_not_make_two_axes_equal(a, b):
    before = model("""(float[n] a, float[n] b) => (int64[1] p, int64[1] q, float[?] wide) {
      c = Add(a, b)  p = Shape(a)  q = Shape(c)  wide = Expand(a, q)
    }""")
    assert_same_results(before, optimise(before).model, noise(a=a, b=b))


def test_a_reshape_shows_which_side_of_a_broadcast_may_be_one():
    before = model("""(float[n, 4] x, float[n, 4] mask) => (float[?, 2] y, float[?, 4] wide, int64[2] own)
    <int64[1] rest = {-1}, float[4, 2] w = {1, 2, 3, 4, 5, 6, 7, 8}> {
      sum = Add(x, mask)  rows = Shape<end=1>(x)  sizes = Concat<axis=0>(rows, rest)  same = Reshape(sum, sizes)
      y = MatMul(same, w)  whole = Shape(sum)  wide = Expand(mask, whole)  own = Shape(mask)
    }""")
    after = optimise(before)
    assert "Reshape" not in after.operators
    assert_same_results(before, after.model, noise(x=(3, 4), mask=(1, 4)))


def test_a_branch_that_is_not_taken_makes_no_axes_equal():
    before = model("""(float[n] a, float[n] b, bool c) => (int64[1] p, int64[1] q, float y) {
      p = Shape(a)  q = Shape(b)
      y = If(c) <then_branch = t () => (float d) { d = MatMul(a, b) },
                 else_branch = e () => (float s) { s = ReduceSum<keepdims=0>(a) }>
    }""")
    assert_same_results(before, optimise(before).model, noise(a=2, b=3) | {"c": np.array(False)})


@pytest.mark.parametrize("opset", [23, 24])
@pytest.mark.parametrize("name", ["q", "past_k", "past_v", "k", "v", "mask"])
@pytest.mark.parametrize("axis", [0, 2, 3])
def test_attention_that_leans_on_a_name_is_right_or_fails(opset, name, axis):
    before = model(
        """(float[b, 2, s, 4] q, float[b, 2, p, 4] past_k, float[b, 2, p, 4] past_v, float[b, 2, s, 4] k,
            float[b, 2, s, 4] v, float[b, 1, s, t] mask) => (float[?, 2, ?, 4] y) {
          keys = Concat<axis=2>(past_k, k)  values = Concat<axis=2>(past_v, v)
          turned = Transpose<perm=[0, 1, 3, 2]>(keys)
          scores = MatMul(q, turned)  masked = Add(scores, mask)  w = Softmax(masked)  y = MatMul(w, values)
        }""",
        opset,
    )
    after = optimise(before)
    assert after.operators["Attention"] == 1
    inputs = noise(**dict.fromkeys(["q", "past_k", "past_v", "k", "v"], (3, 2, 2, 4)), mask=(3, 1, 2, 4))
    assert_same_results(before, after.model, inputs)
    inputs[name] = inputs[name].take([0], axis)
    try:
        session(before).run(None, inputs)
        session(after.model).run(None, inputs)
    except FAILURES:
        assert name != "mask"
    else:
        assert_same_results(before, after.model, inputs)


def test_the_declared_sizes_of_an_unknown_operator_are_believed_only_on_request():
    before = model("(float[n, 4] x) => (int64[2] s) <float[1, 4] h> { h = com.microsoft.Gelu(x)  s = Shape(h) }")
    assert "Shape" in optimise(before).operators
    assert "Shape" not in optimise(before, "--trust-shapes").operators
