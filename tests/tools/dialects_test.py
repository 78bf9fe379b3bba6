"""Several rule files, each loaded by itself, that have a part in one dialect or one domain."""

import itertools

import onnx
import pytest

from tests.harness import optimise, regraft

HEADER = '<ir_version: 8, opset_import: ["": 18, "com.example": 1, "com.microsoft": 1]>'


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"file{at}.rules" for at in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return [option for path in paths for option in ("--rules", path)]

    return write


def model(body, constants=""):
    return f"{HEADER} g (float[2] x) => (float[2] y) {f'<{constants}>' if constants else ''} {{ {body} }}"


def remover(dialect, name, options='(domain: "com.example")'):
    return f"""use onnx; dialect {dialect}{options} {{ op {name}(x: T) -> (y: T) {{ pure; same_shape; }} }}
    exact rule drop_{name.lower()} {{ {name}(x) => Neg(x); }}"""


@pytest.mark.parametrize("second", ["a", "b"])
def test_two_files_add_to_one_domain(files, tmp_path, second):
    options = files(remover("a", "One"), remover(second, "Two"))
    assert optimise(model("t = com.example.One(x) y = com.example.Two(t)"), *options).operators == {"Neg": 2}
    assert "0 failed" in regraft("test", tmp_path).stdout


def test_a_domain_has_the_latest_version_in_any_order(files):
    texts = remover("a", "One"), remover("b", "Two", '(domain: "com.example", version: 2)')
    newer = model("t = com.example.One(x) y = com.example.Two(t)").replace('example": 1', 'example": 2')
    for order in itertools.permutations(texts):
        assert optimise(newer, *files(*order)).operators == {"Neg": 2}


@pytest.mark.parametrize(("traits", "status"), [("pure; same_shape;", 0), ("pure;", 1)])
def test_bodies_that_close_a_circle_between_files(files, tmp_path, traits, status):
    operators = " ".join(f"op {name}(x: T) -> (y: T) {{ {traits} }}" for name in "AB")
    (tmp_path / "base.rules").write_text(f'use onnx; dialect d(domain: "com.example") {{ {operators} }}')
    options = files(*(f"use base; dialect d {{ extend {a} {{ => {b}(x); }} }}" for a, b in ["AB", "BA"]))
    (tmp_path / "m.onnxtxt").write_text(model("t = com.example.A(c) y = Add(t, x)", "float[2] c = {1, 2}"))
    done = regraft(
        "opt", tmp_path / "m.onnxtxt", "-o", tmp_path / "o.onnx", *options, "--rules", "default", status=status
    )
    assert ("is defined in terms of itself" in done.stderr) == (status == 1)


@pytest.mark.parametrize(("dialect", "options"), [("onnx", ""), ("extra", '(domain: "")')])
def test_a_file_adds_an_operator_to_onnx(files, dialect, options):
    rules = files(remover(dialect, "Mine", options))
    assert optimise(model("t = Mine(x) y = Neg(t)"), *rules, "--rules", "default").operators == {"Identity": 1}


def tagger(dialect, trait, names):
    return f"""use onnx; dialect {dialect} {{ trait {trait}; extend {names} {{ {trait}; }} }}
    lossy rule drop_{trait} {{ $op(x) where has_trait(op, "{trait}") => x; }}"""


@pytest.mark.parametrize("dialect", ["onnx", "npu"])
def test_traits_on_operators_of_onnx_accumulate_and_leave_the_evaluator(files, dialect):
    options = files(tagger(dialect, "cheap", "Exp, Sin"), tagger(dialect, "small", "Cos, Sin"))
    source = model("a = Exp(x) b = Cos(a) d = Sqrt(c) y = Add(b, d)", "float[2] c = {4, 9}")
    graph = optimise(source, *options, "--rules", "default", "--lossy").model.graph
    assert [node.op_type for node in graph.node] == ["Add"]
    assert onnx.numpy_helper.to_array(graph.initializer[0]).tolist() == [2, 3]


def test_refinements_hold_in_any_order(files, tmp_path):
    (tmp_path / "base.rules").write_text(
        'use onnx; dialect base(domain: "com.example") { op Scale(x: T, by: float = 1.0) -> (y: T) { pure; } }'
    )
    shaped = "use base; dialect base { extend Scale { y.shape = x.shape; } }"
    doubled = "use base; dialect base { extend Scale { by = 2.0; } }"
    rule = "use base; exact rule r { y @ Scale(x, by: 2.0) where y.shape == x.shape => Add(x, x); }"
    for texts in itertools.permutations([shaped, doubled, rule]):
        assert optimise(model("t = com.example.Scale(x) y = Abs(t)"), *files(*texts)).operators == {"Add": 1, "Abs": 1}


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([remover("a", "One"), remover("a", "One") + " "], "`One` is declared again"),
        ([remover("a", "One"), remover("a", "Two", "")], "has other options"),
        (['dialect a(domain: "") { op Relu(x: T) -> (y: T) {} }'], "cannot declare `Relu`"),
        (["use onnx; dialect onnx { extend Relu { X as other; } }"], "`Relu` has other names"),
        (['use onnx; exact rule r { $op(x) where has_trait(op, "elementwize") => x; }'], "did you mean `elementwise`"),
    ],
)
def test_contradictions(files, tmp_path, texts, message):
    (tmp_path / "m.onnxtxt").write_text(model("y = Abs(x)"))
    assert message in regraft("opt", tmp_path / "m.onnxtxt", "-o", tmp_path / "o.onnx", *files(*texts), status=1).stderr


@pytest.mark.parametrize("imports", ["", "use microsoft;", "use default;"])
@pytest.mark.parametrize("domain", ["com.microsoft", "com.example"])
def test_ones_own_declaration_comes_before_the_shipped_one(files, imports, domain):
    rules = files(imports + remover("microsoft", "QuickGelu", f'(domain: "{domain}")'))
    assert optimise(model(f"y = {domain}.QuickGelu(x)"), *rules).operators == {"Neg": 1}


def test_a_body_folds_with_or_without_its_optional_outputs(files):
    rules = files("""use onnx; dialect d(domain: "com.example") {
      op Two(x: T) -> (y: T, extra?: T) { pure; => (Neg(x), Abs(x)); } }""")
    for outputs, expected in [("t", [1, -2]), ("u, t", [1, 2])]:
        source = model(f"{outputs} = com.example.Two(c) y = Add(x, t)", "float[2] c = {-1, 2}")
        (folded,) = optimise(source, *rules, "--rules", "default", "--check").model.graph.initializer
        assert onnx.numpy_helper.to_array(folded).tolist() == expected


def test_a_rule_builds_an_operator_whose_body_folds_to_zero_or_underflows(tmp_path):
    (tmp_path / "my.rules").write_text("""use onnx;
    dialect d { op Times(a: T, b: T) -> (y: T) { pure; elementwise; => Mul(a, b); } }
    lossy rule square { Add(x, const c) => Sub(x, Times(c, c));
      test (x: f16[1]) Add(x, f16(0)) => Sub(x, f16(0));
      test (x: f16[1]) Add(x, f16(0.0001)) => let c = f16(0.0001), Sub(x, Times(c, c));
    }""")
    assert regraft("test", tmp_path).stdout == "2 passed, 0 failed\n"


def test_a_folder_is_searched_in_any_case(tmp_path):
    (tmp_path / "MY.RULES").write_text("use onnx; exact rule r { Abs(x) => x; test (x: u8[1]) Abs(x) => x; }")
    assert regraft("test", tmp_path).stdout == "1 passed, 0 failed\n"
