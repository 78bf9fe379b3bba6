"""The evaluator and the inference on small models: what is derived, what is left unknown, and what is refused."""

import numpy as np
import pytest

from tests.dialects.onnx.operators.cases import evaluate, evaluate_all
from tests.harness import TRAPS, assert_close, load, random_inputs, regraft, session

CONSTANTS = "int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] last = {-1}, bool yes = {1}"


def model(inputs, body, constants=""):
    extra = f", {constants}" if constants else ""
    return f'<ir_version: 10, opset_import: ["": 21]> g ({inputs}) => (y) <{CONSTANTS}{extra}> {{ {body} }}'


def loop(inputs, outputs, body):
    return f"Loop({inputs}) <body = b (int64 i, bool go, v) => ({outputs}) {{ {body} }}>"


SIZES = "s = Shape(x) n = Gather(s, zero) m = Gather(s, one) "


@pytest.mark.parametrize(
    ("inputs", "body", "expected"),
    [
        ("float[N,M,8] x", SIZES + "t = Concat<axis=0>(n, m, two, last) y = Reshape(x, t)", "f32[N, M, 2, 4]"),
        ("float[N,M,8] x", SIZES + "p = Mul(n, m) t = Concat<axis=0>(p, last) y = Reshape(x, t)", "f32[N*M, 8]"),
        # K may be 0, which copies N.
        ("float[N] x, float[K] z", "k = Shape(z) t = Concat<axis=0>(k, last) y = Reshape(x, t)", "f32[_, _]"),
        # N - 1 may be -1.
        ("float[N,M] x", SIZES + "k = Sub(n, one) y = Reshape<allowzero=1>(x, k)", "f32[N*M]"),
        ("float[N] x, float[M] z", "y = Add(x, z)", "f32[broadcast(N, M)]"),
        ("float[N] x, float[64] z", "s = Shape(x) p = Slice(z, zero, s) y = Add(x, p)", "f32[N]"),
        ("float[N,1] x", "y = Squeeze(x)", "f32"),
        ("int8 x", "c = Constant<value_floats=[-2.0, 1.5, 300.0]>() y = CastLike(c, x)", "i8[3] = [-2, _, _]"),
        ("float[N,M] x", "s = Shape(x) e = Equal(s, last) y = Where(e, one, s)", "i64[2] = [N, M]"),
        ("float[N,M] x", "s = Shape(x) y = Equal(s, one)", "bool[2]"),
        ("float[N,300] x", "s = Shape(x) y = Cast<to=2>(s)", "u8[2] = [_, 44]"),
        ("float[N] x, float[M] z", "y = Concat<axis=0>(x, z, x)", "f32[M + 2*N]"),
        ("float[N,3,H] x, float[5,3,3] w", "y = Conv<pads=[1,1], strides=[2]>(x, w)", "f32[N, 5, divide(H + 1, 2)]"),
        ("float[N,2] x, int64 k", "y = " + loop("k, yes, x", "go, w", "w = Neg(v)"), "f32[N, 2]"),
        ("float[1,2] x, int64 k", "y = " + loop("k, yes, x", "go, w", "w = Concat<axis=0>(v, x)"), "f32[_, 2]"),
        ("float[2] x, int64 k", "y = " + loop("k, yes, x", "go, w", "w = Unsqueeze(v, zero)"), "f32"),
        ("int64 k", "y = " + loop("k, yes, zero", "go, w", "w = Add(v, one)"), "i64[1]"),
        ("float[N] x", "u, y = " + loop("two, yes, x", "go, w, z", "w = Neg(v) z = Abs(v)"), "f32[2, N]"),
        (
            "float[N,2] x, float[M,2] z, bool c",
            "y = If(c) <then_branch = a () => (p) { p = Neg(x) }, else_branch = b () => (q) { q = Neg(z) }>",
            "f32[_, 2]",
        ),
        ("float[N,2] x, float[M,2] z", "s = SequenceConstruct(x, z) y = SequenceAt(s, one)", "f32[_, 2]"),
    ],
)
def test_inferred_type(inputs, body, expected):
    assert evaluate(model(inputs, body)).types == [expected]


@pytest.mark.parametrize(
    ("body", "constants", "reason"),
    [
        ("y = Div(one, zero)", "", "Div `y`: an integer is divided by zero"),
        ("y = Mod(a, b)", "int32 a = {-2147483648}, int32 b = {-1}", "Mod `y`: an integer division overflows"),
        ("y = Cast<to=6>(a)", "float a = {3e9}", "Cast `y`: a value is out of range for i32"),
        ("y = Cast<to=10>(a)", "double a = {1.00048828125001}", "Cast `y`: ONNX Runtime rounds a value twice"),
        ("y = Gather(a, two)", "float[2] a = {1, 2}", "Gather `y`: the index 2 is out of range for size 2"),
        ("y = ReduceSum(a)", "int64[2] a = {9007199254740993, 1}", "ReduceSum `y`: its integers are too large"),
        ("y = ReduceSum(a, last)", "float[2,0] a = {}", "ReduceSum `y`: the specification and ONNX Runtime"),
        ("y = MatMul(a, one)", "int64[2] a = {1, 2}", "MatMul `y`: the sizes 2 and 1 must be equal"),
        ("y = Expand(one, a)", "int64[2] a = {1000000, 1000000}", "Expand `y`: it needs a tensor of 1000000000000"),
        ("y = RNN<hidden_size=1>(a, w, w)", "float[1,1,1,0] a = {}, float[1,1,1] w = {1}", "RNN `y`: its input must"),
        ("y = Det(a)", "float[1,1] a = {1}", "Det `y`: the operator is not implemented"),
    ],
)
def test_refusal(body, constants, reason):
    assert evaluate(model("", body, constants)).refusal.startswith(f"cannot evaluate {reason}")


def test_an_undefined_cast_is_harmless_if_it_is_discarded():
    body = "l = Log(x) k = Cast<to=7>(l) z = Cast<to=7>(x) small = Less(z, two) y = Where(small, z, k)"
    outcome = evaluate(model("float[3] x", body), np.array([0, 1, 30], "f"))
    assert outcome.results[0].tolist() == [0, 1, 3]


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ([np.ones(2, "f")], "the input `z` has no value"),
        ([np.ones(2, "f"), np.ones(2, "d")], "the input `z` must be f32[N], but is f64[2]"),
        ([np.ones(2, "f"), np.ones(1, "f")], "the input `z` must be f32[N], but is f32[1]"),
    ],
)
def test_inputs_must_fit_the_graph(inputs, reason):
    assert evaluate(model("float[N] x, float[N] z", "y = MatMul(x, z)"), *inputs).refusal == reason


SEQUENCES = [
    "s = SplitToSequence<axis=1>(x, sizes) t = SequenceErase(s, first) u = SequenceInsert(t, x, first) "
    "y = ConcatFromSequence<axis=1>(u)",
    "s = SplitToSequence<axis=1, keepdims=0>(x) y = ConcatFromSequence<axis=0, new_axis=1>(s)",
    "s = SequenceConstruct(x, x) o = Optional(s) t = OptionalGetElement(o) y = SequenceLength(t)",
]


@pytest.mark.parametrize("source", [*TRAPS, *SEQUENCES], ids=lambda source: getattr(source, "stem", "sequences"))
def test_results_are_those_of_onnx_runtime(source):
    if source in SEQUENCES:
        source = model("float[N,3] x", source, "int64[2] sizes = {1, 2}, int64 first = {0}")
    inputs = random_inputs(load(source), seed=1)
    expected = session(load(source)).run(None, inputs)
    (outcome,) = evaluate_all([(source, list(inputs.values()), expected)])
    assert (outcome.refusal, outcome.false_claims) == ("", "")
    assert_close(outcome.results, expected)


def test_a_sequence_where_a_tensor_is_needed_is_refused(tmp_path):
    (tmp_path / "m.onnxtxt").write_text("""<ir_version: 10, opset_import: ["" : 21]>
      g () => (float y) <float x = {1}> { s = SequenceConstruct(x)  y = Mish(s) }""")
    assert (
        "an input is not a tensor" in regraft("run", tmp_path / "m.onnxtxt", "--device", "reference", status=1).stderr
    )
