"""opt, explain, test and rules, as a user runs them."""

import onnx
import pytest

from tests.harness import ROOT, assert_equivalent, load, optimise, regraft

MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
g (float[N,4] x, float gain) => (float[N] y, float[N,4] z, float[N,4] w) <float gain = {1.0}, float half = {0.5}> {
  [first] a = Neg(x)
  [second] b = Neg(a)
  [exp] e = Exp(b)
  [mean] y = ReduceMean<axes=[1], keepdims=0>(e)
  [scale] z = Mul(e, gain)
  [halve] w = Mul(x, half)
}
"""


@pytest.fixture
def folder(tmp_path):
    onnx.save(load(MODEL), tmp_path / "model.onnx")
    return tmp_path


def with_rules(folder, text):
    path = folder / "my rules.rules"
    path.write_text("use onnx;\n" + text)
    return path


def test_the_report(folder):
    rules = with_rules(folder, "rounding rule split { Exp(x) => Add(Sinh(x), Cosh(x)); }")
    result = optimise(MODEL, "--rules", "double_negation", "--rules", rules)
    assert (result.report["operators_before"], result.report["operators_after"]) == (6, 6)
    assert result.report["rules"] == {"double_negation": 1, "split": 1}
    assert sorted(result.report["seconds"]) == ["read", "rewrite", "write"]
    assert result.report["created"] == {"exp": "split", "exp_Sinh": "split", "exp_Cosh": "split"}
    assert set(result.report["created"]) < {node.name for node in result.model.graph.node}
    assert_equivalent(MODEL, result.model)


def test_rules_replaces_the_default_unless_it_is_named(folder):
    rules = with_rules(folder, "")
    assert optimise(MODEL, "--rules", rules).operators["Neg"] == 2
    assert optimise(MODEL, "--rules", "default", "--rules", rules).operators["Neg"] == 0
    assert optimise(MODEL, "--disable", "double_negation").report["rules"].get("double_negation") is None
    assert optimise(MODEL, "--fuel", 0).operators["Neg"] == 2


def test_a_lossy_rule_runs_only_on_request(folder):
    rules = with_rules(folder, "lossy rule drop { Exp(x) => x; }")
    assert optimise(MODEL, "--rules", rules).operators["Exp"] == 1
    assert optimise(MODEL, "--rules", rules, "--lossy").operators["Exp"] == 0


def test_a_dimension_can_be_fixed():
    model = optimise(MODEL, "--dim", "N=3").model
    assert model.graph.input[0].type.tensor_type.shape.dim[0].dim_value == 3
    onnx.checker.check_model(model, full_check=True)


def test_rules_that_loop_are_named_and_leave_the_model_as_it_was(folder):
    model = folder / "model.onnx"
    before = model.read_bytes()
    rules = with_rules(folder, "lossy rule there { Exp(x) => Log(x); }\nlossy rule back { Log(x) => Exp(x); }")
    message = regraft("opt", model, "-o", model, "--rules", rules, "--lossy", "--budget", 2, status=1).stderr
    assert all(part in message for part in ["budget of 200 rewrites", "`there`", "`back`"])
    assert model.read_bytes() == before


def test_backend_operators_never_reach_a_file(folder):
    model = """<ir_version: 8, opset_import: ["" : 17]>
    g (int64[3] i) => (float[3,4] y) <int64 depth = {4}, float[2] v = {0, 1}> { y = OneHot(i, depth, v) }"""
    assert optimise(model).operators == {"OneHot": 1}
    onnx.save(load(model), folder / "in.onnx")
    done = regraft("opt", "in.onnx", "-o", "out.onnx", "--rules", "onehot_static_depth", status=1, cwd=folder)
    assert "rocm" in done.stderr
    assert not (folder / "out.onnx").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.onnx", "-o", "out.onnx"], 1, "missing.onnx"),
        (["model.onnx", "-o", "out.onnx", "--rules", "defualt"], 1, "did you mean `default`?"),
        (["model.onnx", "-o", "out.onnx", "--rules", "missing.rules"], 1, "missing.rules: No such file"),
        (["model.onnx", "-o", "out.onnx", "--set", "upcast_fp8.wide=half"], 1, "an element type such as f16"),
        (["model.onnx", "-o", "out.onnx", "--dim", "batch=1"], 1, "they have N"),
        (["model.onnx", "-o", "out.onnx", "--report", "model.onnx"], 1, "would overwrite a model"),
        (["model.onnx", "-o", "out.onnx", "--report", "no/report.json"], 1, "no/report.json"),
        (["model.onnx", "-o", "out.onnx", "--set", "wide"], 2, "RULE.PARAM=VALUE"),
        (["model.onnx", "-o", "out.onnx", "--fuel", "-1"], 2, "--fuel"),
        (["model.onnx"], 2, "--output is required"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(folder, arguments, status, message):
    assert message in regraft("opt", *arguments, status=status, cwd=folder).stderr
    assert [path.name for path in folder.iterdir()] == ["model.onnx"]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("ReduceMean(x, axes: _, keepdims: 1) => x", "`keepdims` is 0, the pattern needs 1"),
        ("ReduceMean(x, axes: _) => x", "`keepdims` is 0; the pattern does not name it, so it needs its default, 1"),
        ("ReduceMean(sole Exp(x), ..rest) => ReduceMean(x, ..rest)", "Exp `exp` is also read by Mul `scale`"),
        ("Exp(x) => Gelu(x)", "Gelu needs opset 20, the model has 17"),
        ("Exp(Abs(x)) => x", "found Neg `second`, the pattern needs Abs"),
        ("Mul(Exp(x), 1) => x", "found the input `gain`, whose default the caller may override"),
        ("Mul(x is [_, 4], 0.25) => x", "the constant is f32(0.5), the pattern needs 0.25"),
        ("Exp(x is f16[..]) => x", "the element type is f32, the pattern needs f16"),
        ("Exp(x) where x.rank > 2 => x", "`x.rank > 2` is false; `x.rank` is 2"),
        ("Exp(x) where int(x.shape[0]) == 1 => x", "the dimension N is not a fixed number"),
        ("ReduceMean(x, ..) => x", "the result would be f32[N, 4] in place of f32[N]"),
        ("Tanh(x) => x", "the model has no operator of the kind at its root"),
    ],
)
def test_explain(folder, rule, reason):
    rules = with_rules(folder, f"rounding rule r {{ {rule}; }}")
    assert reason in regraft("explain", folder / "model.onnx", "--rules", rules, "--rule", "r").stdout


def test_explain_a_built_in_rule_at_one_node(folder):
    def explain(node, status=0):
        arguments = "--rule", "double_negation", "--rules", "none", "--at", node
        return regraft("explain", folder / "model.onnx", *arguments, status=status)

    assert explain("second").stdout == "`double_negation` matches at Neg `second`.\n"
    assert "found the input `x`, the pattern needs Neg" in explain("a").stdout
    assert "no node or output is called `nowhere`" in explain("nowhere", status=1).stderr


def test_a_failing_test_shows_both_sides(folder):
    with_rules(
        folder,
        "exact rule wrong { Neg(Neg(x)) => Abs(x);\n"
        "test (x: f32) Neg(Neg(x)) => x;\n"
        "}\n"
        "exact rule idle { Abs(x) where x.rank == 3 => x;\n"
        "test (x: f32[1]) Abs(x) => x;\n"
        "}\n",
    )
    assert regraft("test", "my rules.rules", status=1, cwd=folder).stdout == (
        "my rules.rules:3:1: error: this test fails\n"
        "    3 | test (x: f32) Neg(Neg(x)) => x;\n"
        "      | ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~\n"
        "      = expected: x\n"
        "      = actual:   Abs(x)\n"
        "my rules.rules:6:1: error: this test fails\n"
        "    6 | test (x: f32[1]) Abs(x) => x;\n"
        "      | ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~\n"
        "      = expected: x\n"
        "      = actual:   unchanged\n"
        "      = because:  `x.rank == 3` is false; `x.rank` is 1\n"
        "my rules.rules:5:12: warning: no test fires `idle`\n"
        "    5 | exact rule idle { Abs(x) where x.rank == 3 => x;\n"
        "      |            ^~~~\n"
        "0 passed, 2 failed\n"
    )


def test_part_of_the_standard_library_can_be_tested_alone():
    assert regraft("test", ROOT / "rules/rocm", ROOT / "rules/casts.rules").stdout.endswith(" passed, 0 failed\n")


def test_a_stem_means_the_file_that_is_imported_directly(folder):
    (folder / "inner").mkdir()
    (folder / "inner/mine.rules").write_text("use onnx; lossy rule far { Neg(x) => Abs(x); }")
    (folder / "middle.rules").write_text("use inner.mine;")
    (folder / "mine.rules").write_text("use onnx; exact rule near { Neg(Neg(x)) => x; }")
    rules = with_rules(folder, "use middle; use mine; set default { mine; }")
    assert set(optimise(folder / "model.onnx", "--rules", rules, "--lossy").operators) == {"Exp", "Mul", "ReduceMean"}


def test_rules_lists_docs_and_fidelity():
    listing = regraft("rules").stdout
    assert "  exact    nop_convert\n             A cast to the type that the value already has.\n" in listing
    assert "  rounding upcast_fp8(unsupported: [kind], wide: dtype, lacking: bool)\n" in listing
    assert "\npipeline default: " in listing


def test_libraries_are_not_looked_for_in_the_current_folder(tmp_path):
    (tmp_path / "libm.so.6").write_text("not a library")
    assert regraft("--version", cwd=tmp_path).stdout.strip()
