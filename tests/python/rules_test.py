"""Rules from text and files, their options, `extern fn`s, test and verify."""

import gc
import pickle
import weakref

import numpy as np
import pytest
import regraft

DROP = """use onnx;
extern fn wanted(y: operator) -> bool;
exact rule drop { y @ Identity(x) where wanted(y) => x;  test (x: f32[2]) Identity(x) => x; }
"""


def sample(rules=None):
    graph = regraft.Graph(rules)
    x = graph.input("x", "f32", ["n", 2])
    graph.set_outputs(y=graph.add("Add", graph.add("Identity", x), [1, 2]))
    return graph


def test_a_mistake_carries_its_diagnostic():
    with pytest.raises(regraft.RuleError) as caught:
        regraft.Rules("use onnx;\nexact rule r { Rellu(x) => x; }")
    (diagnostic,) = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (diagnostic.path, diagnostic.line, diagnostic.column) == ("<rules>", 2, 16)
    assert "did you mean `Relu`" in diagnostic.message
    assert "^" in str(caught.value)


def test_warnings_are_python_warnings():
    with pytest.warns(regraft.RuleWarning, match="never used") as caught:
        regraft.Rules("use onnx; exact rule r { y @ Identity(x) => x; }")
    assert caught[0].filename == __file__


def test_a_file_is_read_anew_and_finds_its_imports(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/limit.rules").write_text("fn limit() -> int = 3;")
    path = tmp_path / "mine.rules"
    path.write_text("use onnx; use limit; exact rule r { Identity(x) where x.rank < limit() => x; }")
    assert sample().rewrite(regraft.Rules(path, include=tmp_path / "parts")).fired == {"r": 1}
    for name in "first", "second":
        path.write_text(f"use onnx; exact rule {name} {{ Identity(x) => x; }}")
        assert sample().rewrite(str(path)).fired == {name: 1}


def test_options():
    text = (
        "use onnx; lossy rule r(ranks: [int] = [1], on: bool = false) { Identity(x) where on, x.rank in ranks => x; }"
    )
    settings = {"r.ranks": [2, 3], "r.on": True}
    assert sample(regraft.Rules(text, lossy=True, settings=settings)).rewrite().fired == {"r": 1}
    assert sample(regraft.Rules(text, lossy=True, settings=settings)).rewrite(fuel=0).fired == {}
    assert sample(regraft.Rules(text, lossy=True, settings=settings, disable="r")).rewrite().fired == {}
    assert sample(regraft.Rules(text, lossy=True)).rewrite().fired == {}
    with pytest.warns(regraft.RuleWarning, match="lossy=True"):
        assert sample(regraft.Rules(text, settings=settings)).rewrite().fired == {}


def test_every_type_goes_to_an_extern_fn_and_comes_back():
    arguments = {
        "bool": ("true", True),
        "int": ("x.rank", 2),
        "float": ("0.5", 0.5),
        "string": ('"é"', "é"),
        "dtype": ("x.dtype", "f32"),
        "[dim]": ("x.shape", ["n", 2]),
        "kind": ("y.kind", "Add"),
        "[[int]]": ("[[1], [2, 3]]", [[1], [2, 3]]),
    }
    for type_name, (expression, expected) in arguments.items():
        seen = []
        text = f"""use onnx; extern fn same(a: {type_name}) -> {type_name};
            lossy rule r {{ y @ Add(x, const _) where y.rank > 0, same({expression}) == {expression} => Neg(x); }}"""
        externs = {"same": lambda value, seen=seen: seen.append(value) or value}
        assert sample(regraft.Rules(text, externs=externs, lossy=True)).rewrite().fired == {"r": 1}, type_name
        assert seen[0] == expected


def test_an_extern_fn_computes_a_constant_and_picks_a_value():
    text = """use onnx; extern fn negated(c: tensor) -> tensor; extern fn source(x: value) -> value;
        exact rule r { Add(x, const c) where c.rank == 1 => Sub(source(x), negated(c)); }"""
    graph = sample(regraft.Rules(text, externs={"negated": np.negative, "source": lambda x: x.producer.inputs[0]}))
    graph.rewrite()
    (only,) = graph.operators
    assert (only.kind, only.inputs[0].name, only.inputs[1].constant.tolist()) == ("Sub", "x", [-1, -2])


def test_a_failing_extern_fn_leaves_the_graph_whole():
    graph = sample()
    before = str(graph)
    other = sample()
    text = "use onnx; extern fn pick(x: value) -> value; exact rule r { Identity(x) => Abs(pick(Neg(x))); }"
    for pick, error, message in [
        (lambda x: 1 / 0, ZeroDivisionError, "division"),
        (lambda x: 1, TypeError, "`extern fn pick` must return value, not 1"),
        (lambda x: other.inputs[0], regraft.Error, "another graph"),
        (lambda x: graph.rewrite(), regraft.Error, "in the middle of being rewritten"),
    ]:
        with pytest.raises(error, match=message):
            graph.rewrite(regraft.Rules(text, externs={"pick": pick}))
        assert str(graph) == before
    assert graph.rewrite("default").after == {"Add": 1}


def test_extern_fns_must_be_declared_and_supplied():
    with pytest.raises(regraft.Error, match="did you mean `wanted`"):
        regraft.Rules(DROP, externs={"wantd": bool})
    with pytest.raises(regraft.Error, match="does not supply"):
        sample(DROP).rewrite()
    with pytest.raises(TypeError, match="must return bool, not None"):
        sample(regraft.Rules(DROP, externs={"wanted": lambda y: None})).rewrite()


def test_what_an_extern_fn_keeps_of_a_test_graph_does_not_dangle():
    kept = []
    assert regraft.test(regraft.Rules(DROP, externs={"wanted": lambda y: kept.append(y) or True})).passed == 1
    with pytest.raises(regraft.Error, match="lasted only for the call"):
        _ = kept[0].kind


def test_cycles_through_callables_and_handles_are_collected():
    class Host:
        def wanted(self, operator):
            operator.handle = self
            self.seen = operator
            return True

    host = Host()
    host.graph = sample(regraft.Rules(DROP, externs={"wanted": host.wanted}))
    host.graph.rewrite()
    alive = weakref.ref(host)
    del host
    gc.collect()
    assert alive() is None


def test_test():
    assert regraft.test(DROP).skipped == 1
    report = regraft.test(regraft.Rules(DROP, externs={"wanted": lambda y: False}))
    assert not report
    assert (report.passed, report.failures[0].line) == (0, 3)
    assert "actual:   unchanged" in str(report)
    with pytest.raises(regraft.Error, match="files or text"):
        regraft.test("default")


def test_verify():
    wrong = "use onnx; exact rule drop_abs { Abs(x) => x; }"
    right, refuted = regraft.verify(regraft.Rules(DROP, wrong, externs={"wanted": lambda y: True}), effort=0.1, jobs=2)
    assert right
    assert (refuted.rule, refuted.status, bool(refuted)) == ("drop_abs", "refuted", False)
    found = refuted.counterexample
    (x,) = found.inputs.values()
    assert found.before[0].tobytes() == abs(x).tobytes() != found.after[0].tobytes()
    assert found.test_line in str(refuted)
    with pytest.raises(ZeroDivisionError):
        regraft.verify(regraft.Rules(DROP, wrong, externs={"wanted": lambda y: 1 / 0}), effort=0.1)
    with pytest.warns(UserWarning, match="Z3 is absent"):
        regraft.verify(wrong, z3="/missing/libz3.so")
