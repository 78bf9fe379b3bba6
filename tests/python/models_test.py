"""optimize, explain and the command."""

import ast
import gc
import io
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import onnx
import pytest
import regraft

from tests import harness
from tests.harness import ROOT, TRAPS, assert_equivalent, load

HEADER = '<ir_version: 8, opset_import: ["": 17]>'
MODEL = load(HEADER + "g (float[n, 4] x) => (float[n, 4] y) { a = Identity(x) b = Abs(a) y = Abs(b) }")
WRONG = "use onnx; exact rule drop_abs { Abs(x) => x; }"


def kinds(model):
    return [operator.kind for operator in regraft.load(model).operators]


@pytest.mark.parametrize("trap", TRAPS, ids=lambda path: path.stem)
def test_it_gives_the_bytes_that_the_command_does(trap, tmp_path):
    harness.regraft("opt", trap, "-o", tmp_path / "out.onnx")
    assert regraft.optimize(trap) == (tmp_path / "out.onnx").read_bytes()


def test_each_form_of_model_comes_back_in_its_own(tmp_path):
    path = tmp_path / "größe.onnx"
    onnx.save(MODEL, path)
    proto = regraft.optimize(MODEL)
    assert_equivalent(MODEL, proto)
    assert len(proto.graph.node) < len(MODEL.graph.node) == 3
    data = MODEL.SerializeToString()
    for source in path, str(path), data, bytearray(data):
        assert onnx.load_from_string(regraft.optimize(source)) == proto

    report = regraft.optimize(path, output=path)
    assert onnx.load(path) == proto
    assert report.before == {"Abs": 2, "Identity": 1}
    assert sum(report.after.values()) == len(proto.graph.node)
    assert all(rule in str(report) for rule in report.fired)


def test_the_opset_and_dimensions_can_be_changed():
    model = regraft.optimize(MODEL, [], opset=21, dims={"n": 3})
    assert (model.opset_import[0].version, len(model.graph.node)) == (21, 3)
    assert regraft.load(model).outputs["y"].shape == (3, 4)


def test_a_check_names_the_rule_at_fault(tmp_path):
    assert kinds(regraft.optimize(MODEL, check=True)) == kinds(regraft.optimize(MODEL))
    with pytest.raises(regraft.Error, match="drop_abs"):
        regraft.optimize(MODEL, WRONG, check=True, output=tmp_path / "out.onnx")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("model", "options", "error", "message"),
    [
        ("missing.onnx", {}, regraft.Error, "missing.onnx"),
        (b"", {}, regraft.Error, "not an ONNX model"),
        (MODEL.SerializeToString()[:-20], {}, regraft.Error, None),
        (MODEL.graph, {}, TypeError, "not GraphProto"),
        (regraft.Graph(), {}, TypeError, "has `rewrite`"),
        (MODEL, {"dims": {"n": 2.0}}, TypeError, "the size of `n` must be an integer"),
        (MODEL, {"output": io.BytesIO()}, TypeError, "must be a path, not BytesIO"),
        (MODEL, {"rules": [regraft.Rules()]}, TypeError, "a source of rules"),
        (MODEL, {"dims": {"m": 1}}, regraft.Error, "`m`"),
        (MODEL, {"dims": {"n": -1}}, ValueError, "negative"),
        (MODEL, {"output": "/missing/out.onnx"}, regraft.Error, "/missing/out.onnx"),
        (MODEL, {"rules": "defalt"}, regraft.Error, "did you mean `default`"),
    ],
    ids=range(12),
)
def test_bad_input_raises(model, options, error, message):
    with pytest.raises(error, match=message):
        regraft.optimize(model, **options)


def test_a_pnnx_model_has_its_own_rules(tmp_path):
    path = tmp_path / "m.pnnx.param"
    lines = ["pnnx.Input in 0 1 x", "F.relu a 1 1 x a", "F.relu b 1 1 x b", "pnnx.Output out 2 0 a b"]
    path.write_text("\n".join(["7767517", "4 3", *lines, ""]))
    assert regraft.optimize(path, output=tmp_path / "out.pnnx.param").after == {"F.relu": 1}
    assert len(regraft.load(tmp_path / "out.pnnx.param").operators) == 1
    with pytest.raises(regraft.Error, match="can only be saved"):
        regraft.optimize(path)
    with pytest.raises(regraft.Error, match='format="pnnx"'):
        regraft.load(path, regraft.Rules())


def test_explain_says_where_a_rule_matches_and_why_not():
    rules = "use onnx; exact rule twice { Abs(Abs(x)) => Abs(x); }"
    assert [match.outputs[0].name for match in regraft.explain(MODEL, "twice", rules).matches] == ["y"]
    missed = regraft.explain(MODEL, "twice", rules, at="b")
    graph = regraft.load(MODEL, ["default", rules])
    assert (len(graph.explain("twice").matches), len(graph.operators)) == (1, 3)
    assert not missed
    assert "Identity" in str(missed)


def test_weights_outlive_the_bytes_and_the_graph():
    model = load(HEADER + "g () => (float[3] y) <float[3] w = {1, 2, 3}> { y = Neg(w) }")
    weights = regraft.load(regraft.optimize(model, "none").SerializeToString()).operators[0].inputs[0].constant
    gc.collect()
    assert weights.tolist() == [1, 2, 3]
    assert not weights.flags.writeable


def test_threads_get_the_same_results():
    models = [load(trap).SerializeToString() for trap in TRAPS] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(regraft.optimize, models)) == list(map(regraft.optimize, models))


def test_the_gil_is_released():
    """With no switching by time, the other thread can run only if the extension lets it."""
    data = MODEL.SerializeToString()
    graph = regraft.load(data)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        for work in lambda: regraft.load(data), graph.rewrite, graph.to_bytes, lambda: regraft.Rules("casts"):
            go, ran = threading.Event(), threading.Event()
            threading.Thread(target=lambda go=go, ran=ran: go.wait() and ran.set()).start()
            go.set()
            assert any(work() and ran.is_set() for _ in range(100_000))
    finally:
        sys.setswitchinterval(interval)


def test_the_command_runs():
    command = [sys.executable, "-m", "regraft", "--version"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == regraft.__version__ + "\n"


def test_importing_it_loads_neither_numpy_nor_onnx():
    script = "import regraft, sys; regraft.optimize(sys.argv[1]); assert not {'numpy', 'onnx'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script, TRAPS[0]], check=True)


def test_the_stub_has_what_the_extension_has():
    for node in ast.parse((ROOT / "python/regraft/_core.pyi").read_text()).body:
        if isinstance(node, ast.ClassDef):
            declared = {
                getattr(getattr(member, "target", None), "id", getattr(member, "name", "_")) for member in node.body
            }
            bound = vars(getattr(regraft._core, node.name))
            assert {name for name in declared if name[0] != "_"} == {name for name in bound if name[0] != "_"}


def test_the_target_and_the_trust_in_names_can_be_chosen():
    model = load("""<ir_version: 10, opset_import: ["": 21]>
        g (float[n] x, float[n] z) => (int8[n] y, int64[1] p, int64[1] q) {
          a = Cast<to=10>(x)  b = Identity(a)  y = Cast<to=3>(b)  p = Shape(x)  q = Shape(z)
        }""")

    def count(kind, rules=None, **options):
        return [node.op_type for node in regraft.optimize(model, rules, **options).graph.node].count(kind)

    assert (count("Identity"), count("Identity", regraft.Rules(target="onnx"))) == (1, 0)
    assert (count("Shape"), count("Shape", trust_shapes=True)) == (2, 1)
    with pytest.raises(regraft.Error, match="there is no target"):
        regraft.Rules(target="nobody")


def test_surgery_and_the_summary(tmp_path):
    source = onnx.parser.parse_model(
        """<ir_version: 10, opset_import: ["" : 21]> g (float[?, 2] x, float[2] k) => (float[?, 2] y)
        <float[2] k = {1, 2}> { a = Neg(x)  b = Identity(a)  c = Mul(b, k)  d = Gelu(c)  y = Exp(d) }"""
    )
    options = {"cut_from": "a", "cut_to": ["d"], "shapes": {"a": ["n", 2]}, "constant_initializers": True}
    after = regraft.optimize(source, keep="b", value_info=True, check=True, **options)
    assert [node.op_type for node in after.graph.node] == ["Identity", "Mul", "Gelu"]
    assert [value.name for value in after.graph.value_info] == ["b", "c"]
    assert "input  a: f32[n, 2]\noutput d: f32[n, 2]" in regraft.load(source, **options).summary()
    report = regraft.optimize(source, output=tmp_path / "out.onnx", opset=13, check=True, tolerance=1e-3)
    assert (report.after["Erf"], list(report.errors), report.work_after["multiply_adds"]) == (1, ["y"], 0)
    with pytest.raises(regraft.Error, match="no value `dd`; the nearest are `d`"):
        regraft.optimize(source, cut_to="dd")
    with pytest.raises(TypeError, match="unexpected keyword argument 'shape'"):
        regraft.optimize(source, shape={})
