"""The page of rewrites in a real browser, `show`, and `fmt`."""

import html
import re
import shutil
import subprocess

import onnx
import pytest

from tests.harness import ROOT, load, regraft

HOSTILE = '</script><img src=x onerror="document.title=1"><!-- & "\\'
MODEL = """
<ir_version: 9, opset_import: ["" : 18]>
g (float[N,4] x, bool c) => (float[N,4] y) <float two = {2.0}> {
  [first] a = Neg(x)
  [second] b = Neg(a)
  [same] d = Cast<to=1>(b)
  [choose] y = If(c) <then_branch = t () => (float[N,4] p) { p = Mul(d, two) },
                      else_branch = e () => (float[N,4] q) { q = LeakyRelu<alpha=0.5>(d) }>
}
"""


@pytest.fixture
def hostile(tmp_path):
    model = load(MODEL)
    model.graph.node[1].name = model.graph.input[0].name = model.graph.node[0].input[0] = HOSTILE
    onnx.save(model, tmp_path / "model.onnx")
    return tmp_path / "model.onnx"


@pytest.mark.skipif(shutil.which("chromium") is None, reason="needs Chromium")
def test_the_page_draws_and_filters_and_keeps_names_as_text(hostile):
    page = hostile.with_name("page.html")
    regraft("opt", hostile, "-o", hostile.with_name("out.onnx"), "--html", page)

    def rendered(fragment):
        options = "--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={page.parent}/user"
        command = ["chromium", *options, "--dump-dom", page.as_uri() + fragment]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
        return dom[: dom.index('<script id="data"')]

    whole = rendered("")
    assert re.findall(r"<h2>(.*?) <span>", whole) == ["1. double_negation", "2. nop_convert"]
    assert "<td>Neg</td><td>2</td>" in whole
    assert whole.count("<svg") == 4
    assert "Neg(Neg(x)) =&gt; x;" in whole
    assert html.escape(HOSTILE, quote=False) in whole
    assert "<img" not in whole
    assert "<title>model.onnx</title>" in whole
    assert re.findall(r"<h2>(.*?) <span>", rendered("#rule=nop_convert")) == ["2. nop_convert"]
    assert re.findall(r"<h2>(.*?) <span>", rendered("#node=FIRST")) == ["1. double_negation"]


def test_show(tmp_path):
    (tmp_path / "model.onnxtxt").write_text(MODEL)
    assert regraft("show", tmp_path / "model.onnxtxt").stdout.splitlines() == [
        "input x: f32[N, 4]",
        "input c: bool[]",
        "a: f32[N, 4] = Neg(x)  // first",
        "b: f32[N, 4] = Neg(a)  // second",
        "d: f32[N, 4] = Cast(b, to: f32)  // same",
        "y: f32[N, 4] = If(c)  // choose",
        "  else_branch:",
        "    q: f32[N, 4] = LeakyRelu(d, alpha: 0.5)",
        "    output q = q",
        "  then_branch:",
        "    p: f32[N, 4] = Mul(d, f32(2))",
        "    output p = p",
        "output y = y",
    ]


@pytest.mark.skipif(shutil.which("dot") is None, reason="needs Graphviz")
def test_graphviz_draws_names_as_text(hostile):
    source = regraft("show", hostile, "--dot").stdout
    picture = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, text=True, check=True).stdout
    labels = [html.unescape(text) for text in re.findall(r"<text[^>]*>(.*?)</text>", picture)]
    assert {HOSTILE, "If", "f32(2)", "f32[N, 4]"} <= set(labels)
    assert picture.count('class="cluster"') == 2


def test_fmt_changes_only_files_that_parse(tmp_path):
    (tmp_path / "a.rules").write_text("use   onnx ;")
    (tmp_path / "b.rules").write_text("use onnx")
    assert "a.rules is not formatted" in regraft("fmt", "--check", tmp_path, status=1).stdout
    assert "expected" in regraft("fmt", tmp_path, status=1).stderr
    assert [(tmp_path / name).read_text() for name in ("a.rules", "b.rules")] == ["use onnx;\n", "use onnx"]


def test_the_projects_own_rules_are_formatted():
    assert regraft("fmt", "--check", ROOT / "rules", ROOT / "tests/engine").stdout == ""


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/language.md", "docs/embedding.md"])
def test_the_manuals_rules_are_formatted(page, tmp_path):
    for at, text in enumerate(re.findall(r"^```rules.*?\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)):
        (tmp_path / f"{at}.rules").write_text(text)
    assert regraft("fmt", "--check", tmp_path).stdout == ""
