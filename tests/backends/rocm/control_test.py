"""If, Loop, and sizes that come from data, compiled once and checked against ONNX Runtime at several sizes."""

import numpy as np
import pytest

from tests.backends.rocm.cases import FEW_DEVICES, Case, mismatches, run_at_sizes, text_case, write
from tests.harness import assert_close, random_inputs, regraft, session

ROWS = "n = Shape<end = 1>(x)  count = Squeeze(n)"
SUM = "total = ReduceSum<keepdims = 0>(x)  zero = Constant<value = float {0}>()  c = Greater(total, zero)"
BODY = "body = body (int64 i, bool on"
CASES = {
    "branches": f"""(float[n, 8] x, float[8, 8] w) => (float[n, 8] y, float[n, 8] z) {{ {SUM}  e = Exp(x)
        y, z = If(c) <then_branch = a () => (p, q) {{ p = MatMul(e, w)  q = Identity(x) }},
                      else_branch = b () => (r, s) {{ r = Neg(e)  s = Softmax(r) }}> }}""",
    "branches_of_other_sizes": f"""(float[n, 8] x) => (float[k, 8] z) {{ {SUM}
        y = If(c) <then_branch = a () => (p) {{ p = Concat<axis = 0>(x, x) }},
                   else_branch = b () => (r) {{ r = Neg(x) }}>
        z = Softmax<axis = 0>(y) }}""",
    "branch_on_a_size": f"""(float[n, 8] x) => (float[n, 8] y) <int64 two = {{2}}> {{ {ROWS}  c = Less(count, two)
        y = If(c) <then_branch = a () => (p) {{ p = Abs(x) }}, else_branch = b () => (r) {{ r = Neg(x) }}> }}""",
    "counted": f"""(float[n, 8] x, float[8] h) => (float[8] last, float[n, 8] all) {{ {ROWS}  e = Sigmoid(x)
        last, all = Loop(count, "", h) <{BODY}, float[8] s) => (bool go, float[8] t, float[8] u) {{
            go = Identity(on)  row = Gather(e, i)  sum = Add(row, s)  t = Softmax(sum)  u = Mul(t, s) }}> }}""",
    "sliced": f"""(float[n, 8] x) => (float[n, 1, 8] all) <int64[1] one = {{1}}> {{ {ROWS}
        all = Loop(count, "") <{BODY}) => (go, row) {{
            go = Identity(on)  from = Reshape(i, one)  to = Add(from, one)  row = Slice(x, from, to) }}> }}""",
    "swapping": f"""(float[n, 8] x, float[n, 8] w) => (float[n, 8] y, float[n, 8] z) {{ {ROWS}
        y, z = Loop(count, "", x, w) <{BODY}, a, b) => (go, c, d) {{
            go = Identity(on)  c = Identity(b)  d = Identity(a) }}> }}""",
    "until": """(float[8] x) => (float[8] y, float[k] sums) <bool yes = {1}, float most = {40}> { a = Abs(x)
        y, sums = Loop("", yes, a) <body = body (int64 i, bool on, float[8] s) => (bool go, float[8] t, float u) {
            t = Add(s, s)  u = ReduceSum<keepdims = 0>(t)  go = Less(u, most) }> }""",
    "growing": f"""(float[n, 8] x, float[1, 8] h) => (float[k, 8] z) <int64[1] first = {{0}}> {{ {ROWS}
        y = Loop(count, "", h) <{BODY}, s) => (go, t) {{
            go = Identity(on)  mean = ReduceMean(s, first)  new = Cos(mean)  t = Concat<axis = 0>(s, new) }}>
        z = Neg(y) }}""",
    "nested": f"""(float[n, 8] x) => (float[n, 8] y) <int64 two = {{2}}> {{ {ROWS}  e = Tanh(x)
        y = Loop(count, "", x) <{BODY}, s) => (go, t) {{ go = Identity(on)  k = Mod(i, two)  odd = Cast<to = 9>(k)
            t = If(odd) <then_branch = a () => (p) {{ p = Softmax(s) }}, else_branch = b () => (r) {{
                r = Loop(two, "", s) <body = inner (int64 j, bool more, u) => (again, v) {{
                    again = Identity(more)  v = Add(u, e) }}> }}> }}> }}""",
    "listed": f"""(float[n, 8] x, float[2, 8] h) => (float[2, k] y) <int64 one = {{1}}> {{
        {ROWS}  steps = Add(count, one)
        empty = SequenceEmpty()
        last, list = Loop(steps, "", h, empty) <{BODY}, s, l) => (go, t, longer) {{
            go = Identity(on)  t = Cos(s)  longer = SequenceInsert(l, t) }}>
        y = ConcatFromSequence<axis = 1>(list) }}""",
    "sized_by_data": """(float[n, 8] x) => (float[k, 1] y, float[j, 8] z)
        <float zero = {0}, int64 from = {0}, int64 by = {1}, int64[1] axis = {1}, int64[1] start = {0}> {
        c = Greater(x, zero)  ones = Cast<to = 7>(c)  count = ReduceSum<keepdims = 0>(ones)
        r = Range(from, count, by)  f = Cast<to = 1>(r)  y = Unsqueeze(f, axis)
        end = Unsqueeze(count, start)  z = Slice(x, start, end) }""",
    "sliced_by_data": """(float[n, 8] x, int64[1] from, int64[1] to) => (float[k, 8] y) {
        part = Slice(x, from, to)  y = Softmax<axis = 0>(part) }""",
    "reshaped_by_data": """(float[n, 6] x, int64[1] some) => (float[k, j] y)
        <int64[1] three = {3}, int64[1] rest = {-1}> {
        size = Abs(some)  rows = Min(size, three)  shape = Concat<axis = 0>(rows, rest)
        z = Reshape(x, shape)  y = Softmax(z) }""",
    "lstm": """(float[n, m, 8] x, float[2, 32, 8] w, float[2, 32, 8] r) => (float[n, 2, m, 8] y, float[2, m, 8] h) {
        y, h = LSTM<direction = "bidirectional", hidden_size = 8>(x, w, r) }""",
    "gru_with_lengths": """(float[n, m, 8] x, float[1, 24, 8] w, float[1, 24, 8] r, int32[m] some)
        => (float[n, 1, m, 8] y, float[1, m, 8] h) { size = Shape<end = 1>(x)  most = Cast<to = 6>(size)
        positive = Abs(some)  lengths = Min(positive, most)  y, h = GRU<hidden_size = 8>(x, w, r, "", lengths) }""",
}


def test_control_flow_matches_onnx_runtime():
    models = {name: text_case(name, text, 21, []).model for name, text in CASES.items()}
    sizes = [{"n": 1, "m": 1}, {"n": 5, "m": 3}, {"n": 2, "m": 6}, {"n": 11, "m": 2}]
    given = [
        {name: random_inputs(model, seed, size) for name, model in models.items()} for seed, size in enumerate(sizes)
    ]
    trials = [[Case(name, models[name], list(inputs.values())) for name, inputs in each.items()] for each in given]
    for results in run_at_sizes(trials, FEW_DEVICES):
        for cases, inputs, actual in zip(trials, given, results, strict=True):
            expected = [session(case.model).run(None, inputs[case.name]) for case in cases]
            assert mismatches(cases, actual, expected, assert_close) == {}, actual.device


def test_a_loop_that_never_runs_gives_its_first_values():
    case = text_case("counted", CASES["counted"], 21, [np.ones((0, 8), np.float32), np.arange(8, dtype=np.float32)])
    for [[[last, stacked]]] in run_at_sizes([[case]], FEW_DEVICES):
        assert (last.tolist(), stacked.shape) == (list(range(8)), (0, 8))


@pytest.mark.parametrize(
    ("text", "options", "shapes", "message"),
    [
        (
            "(float[n] x) => (y) { y = Neg(x) }",
            ["--dim", "n=2:4"],
            [5],
            "`n` is 5, but the program was compiled for 2 to 4",
        ),
        (
            "(float[n] x, float[n] w) => (y) { y = Add(x, w) }",
            [],
            [2, 3],
            "`n` is 2 in the input `case/x`, and 3 in `case/w`",
        ),
        ("(float[n] x, float[m] w) => (y) { y = Add(x, w) }", [], [2, 3], "the size 3 does not broadcast to 2"),
        ("(float[n] x, float[m] w) => (y) { y = MatMul(x, w) }", [], [2, 3], "the sizes 2 and 3 must be equal"),
        (
            "(float[n] x) => (y) <int64[2] s = {-1, 4}> { y = Reshape(x, s) }",
            [],
            [6],
            "the sizes 4 and 6 must be equal",
        ),
        ("(float[n] x) => (y) <int64[2] p = {-3, 0}> { y = Pad(x, p) }", [], [2], "would have a negative size"),
        (
            f"""(float[n] x) => (y) <int64[1] one = {{1}}> {{ {ROWS}
            y = Loop(count, "") <{BODY}) => (go, part) {{
                go = Identity(on)  to = Reshape(i, one)  part = Slice(x, one, to) }}> }}""",
            [],
            [3],
            "stacks values of different sizes",
        ),
        (
            "(float[n] x, float[m] z, float[n] w) => (y) { k = Add(x, z)  y = MatMul(k, w) }",
            [],
            [1, 3, 1],
            "the size 3 does not broadcast to 1",
        ),
        ("(float[1, 1, n, 2] x) => (y) { y = SpaceToDepth<blocksize = 2>(x) }", [], [(1, 1, 3, 2)], "must be equal"),
        ('(float[n, m] x) => (y) { y = Einsum<equation = "ii->i">(x) }', [], [(3, 1)], "Einsum"),
        (
            "(float[n, 2] a, float[2, 2] b, float[m, 2] c) => (y) { y = Gemm(a, b, c) }",
            [],
            [(1, 2), (2, 2), (5, 2)],
            "the sizes 1 and 5 must be equal",
        ),
        (
            "(float[n] x, float[n] d) => (y) <float[3] d = {1, 2, 3}> { y = Add(x, d) }",
            [],
            [1],
            "is f32[1], but the program was compiled for f32[3]",
        ),
        (
            "(float[1] x) => (y) { a = Neg(x)  s = Cast<to = 7>(a)  y = ConstantOfShape(s) }",
            [],
            [1],
            "decides a shape while the model runs, and is out of range",
        ),
        (
            "(float[n] x) => (y) <int64[1] one = {1}> { c = Unsqueeze(x, one)  p = Add(x, c)  y = Neg(p) }",
            [],
            [50000],
            "has 32 bits, since not every dimension was given a range",
        ),
    ],
)
def test_sizes_that_do_not_fit_are_refused(tmp_path, text, options, shapes, message):
    model = write([text_case("case", text, inputs=[np.ones(size, np.float32) for size in shapes])], tmp_path)
    regraft("compile", model, "--arch", "host", *options, "-o", tmp_path / "out")
    assert message in regraft("run", tmp_path / "out", "--inputs", tmp_path, status=1).stderr
