"""Input past each limit of docs/limits.md is turned down at once, and input just below it is taken."""

import os
import resource

import onnx
import pytest

from tests.harness import all_nodes, regraft

IS_SANITIZED = "ASAN_OPTIONS" in os.environ
OUT_OF_STEPS = "one attempt may take at most 16777216 steps"
TOO_DEEP = "nested more than 500 deep"
MANY = 20_000


def cap():
    """Far above what a refusal takes, and far below what the input would cost without its limit."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (100, 100) if IS_SANITIZED else (5, 5))
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def each(count, text):
    return "".join(text.format(at, at + 1) + "\n" for at in range(count))


def guarded(guard):
    return f"exact rule r {{ Neg(x) where {guard} => x; test (x: f32[2]) Neg(x) => x; }}"


def comprehensions(size):
    return guarded(f"all([all([a + b >= 0 for a in range({size})]) for b in range({size})])")


def searches(size):
    return guarded(f"let xs = range({size}), all([a in xs for a in xs])")


def comparisons(size):
    return guarded(f"let xs = repeat(range({size}), {size}), xs == xs")


def doubling_calls(size):
    return (
        "fn f0(a: int) -> int = a;"
        + each(size, "fn f{1}(a: int) -> int = f{0}(a) - f{0}(a);")
        + guarded(f"f{size}(1) == 0")
    )


def backtracking(size):
    return f"""lossy rule r {{ Sum({"_ | _, " * size}x, y | Neg(y)) where y.rank == {0 if size > 20 else 1} => x;
        test (x: f32[2]) let xs = repeat(x, {size + 2}), Sum(xs...) => x; }}"""


def folds(size):
    return f"""lossy rule r {{ Neg(x) => let t = constant(f32[1000000](1)),
        let sums = [Add(t, a).result for a in range({size})], len(sums) > 0 ? x : x;
        test (x: f32[2]) Neg(x) => x; }}"""


def long_list(size):
    return guarded(f"len(range({size})) > 0")


def callees_first(size):
    return "fn f0(a: int) -> int = a;" + each(size, "fn f{1}(a: int) -> int = f{0}(a);") + guarded(f"f{size}(1) == 1")


def callers_first(size):
    calls = each(size, "fn f{0}(a: int) -> int = f{1}(a);")
    return calls + f"fn f{size}(a: int) -> int = a;" + guarded("f0(1) == 1")


def parentheses(size):
    return guarded("-(" * size + "1" + ")" * size + " != 0")


def spreads(size):
    return guarded(f"let a = [1], len([{'a..., ' * size}1]) > 0")


def parallel_lists(size):
    return guarded(f"let a = [1], all([true for {each(size, '_b{0},')} _c in {'a, ' * size}a])")


def pattern_chain(size):
    return each(size, "pattern p{0}(x) = Neg(p{1}(x));") + f"pattern p{size}(x) = Neg(x);"


def doubling_patterns(size):
    return each(size, "pattern p{0}(x) = Sub(p{1}(x), p{1}(x));") + f"pattern p{size}(x) = Neg(x);"


def choices(size):
    return f"lossy rule r {{ Sum({'_ | _, ' * size}x) => x; }}"


def set_chain(size):
    return each(size, "set s{0} {{ s{1}; }}") + f"set s{size} {{ r; }}" + guarded("true")


def doubling_bodies(size):
    bodies = each(size, "op A{1}(x: value) -> (y: value) {{ pure; => A{0}(A{0}(x)); }}")
    return f"""dialect d {{ op A0(x: value) -> (y: value) {{ pure; => Neg(x); }} {bodies} }}
        lossy rule r {{ A{size}(x) => x; test (x: f32[2]) A{size}(x) => x; }}"""


def negations(size):
    return "fn n0(x: value) -> value = Neg(x);" + each(size, "fn n{1}(x: value) -> value = n{0}(n{0}(x));")


def deep_test(size):
    return negations(size) + f"test (x: f32[2]) n{size}(x) unchanged;"


def deep_replacement(size):
    return negations(size) + f"lossy rule r {{ Abs(x) => n{size}(x); test (x: f32[2]) Abs(x) => n{min(size, 9)}(x); }}"


@pytest.mark.parametrize(
    ("make", "taken", "refused", "message"),
    [
        (comprehensions, 500, 10**6, OUT_OF_STEPS),
        (searches, 1000, 10**6, OUT_OF_STEPS),
        (comparisons, 1000, 10**6, OUT_OF_STEPS),
        (doubling_calls, 16, 60, OUT_OF_STEPS),
        (backtracking, 10, 60, "this test fails"),
        (folds, 3, 10**5, "this test fails"),
        (long_list, 10**6, 10**12, "a list may have at most 4194304 elements"),
        (callees_first, 200, MANY, TOO_DEEP),
        (callers_first, 200, MANY, TOO_DEEP),
        (parentheses, 150, MANY, "nested more than 200 deep"),
        (spreads, 200, MANY, TOO_DEEP),
        (parallel_lists, 100, 2000, TOO_DEEP),
        (pattern_chain, 50, MANY, TOO_DEEP),
        (doubling_patterns, 8, 12, "named patterns at most 1000 times"),
        (choices, 900, MANY, "at most 1000 places with a choice"),
        (set_chain, 400, MANY, TOO_DEEP),
        (doubling_bodies, 6, 50, "other bodies and functions at most 200 times"),
        (deep_test, 9, 15, "more than 1000 operators deep"),
        (deep_replacement, 9, 15, "at most 1000 operators deep"),
    ],
)
def test_rule_files(tmp_path, make, taken, refused, message):
    path = tmp_path / "big.rules"
    path.write_text("use onnx;\n" + make(taken))
    regraft("test", path, preexec_fn=cap)
    path.write_text("use onnx;\n" + make(refused))
    done = regraft("test", path, status=1, preexec_fn=cap)
    assert "big.rules:" in done.stdout + done.stderr
    assert message in done.stdout + done.stderr


def test_imports(tmp_path):
    for at in range(1000):
        (tmp_path / f"m{at}.rules").write_text(f"use m{at + 1};")
    (tmp_path / "m1000.rules").write_text("")
    regraft("test", tmp_path / "m900.rules", preexec_fn=cap)
    done = regraft("test", tmp_path / "m0.rules", status=1, preexec_fn=cap)
    assert "m100.rules:1:5: error: imports are nested more than 100 deep" in done.stderr


def optimise(folder, graph, status=0):
    (folder / "big.onnxtxt").write_text(f'<ir_version: 10, opset_import: ["": 21]> g {graph}')
    done = regraft("opt", folder / "big.onnxtxt", "-o", folder / "out.onnx", status=status, preexec_fn=cap)
    return done.stderr if status else onnx.load(folder / "out.onnx")


@pytest.mark.parametrize(
    "graph",
    ["(float[{}] x) => (float[] y) {{ y = Neg(x) }}", "() => (float[] y) <float[{}] x = {{1}}> {{ y = Neg(x) }}"],
)
def test_rank(tmp_path, graph):
    optimise(tmp_path, graph.format(",".join("1" * 64)))
    message = optimise(tmp_path, graph.format(",".join("1" * 65)), status=1)
    assert "big.onnxtxt: " in message
    assert "a tensor may have at most 64 axes, not 65" in message


@pytest.mark.parametrize(
    ("graph", "kept"),
    [
        ("() => (float[] y) <int64[3] s = {100000, 100000, 100000}> { y = ConstantOfShape(s) }", "ConstantOfShape"),
        ("() => (float[] y) <float a = {0}, float b = {2e9}, float c = {1}> { y = Range(a, b, c) }", "Range"),
        ("() => (float[] y) <float[1] x = {1}, int64[1] n = {9000000000}> { y = Tile(x, n) }", "Tile"),
        ("() => (float[] v60) <float[1] v0 = {1}> {" + each(60, "v{1} = Concat<axis = 0>(v{0}, v{0})") + "}", "Concat"),
        ("(int64[1, 1] v0) => (int64[] v60) {" + each(60, "v{1} = Gather(v{0}, v{0})") + "}", "Gather"),
        (
            "(float[n] x) => (float[] y) { v0 = Shape(x)"
            + each(60, " v{1} = Mul(v{0}, v{0})")
            + "y = ConstantOfShape(v60) }",
            "Mul",
        ),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_what_would_grow_is_left_to_the_runtime(tmp_path, graph, kept):
    model = optimise(tmp_path, graph)
    assert kept in {node.op_type for node in all_nodes(model.graph)}
    assert model.ByteSize() < 100_000
