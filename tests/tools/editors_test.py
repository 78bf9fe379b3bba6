"""The language server through Neovim's client, and the highlighting of both editors."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.harness import ROOT
from tests.tools.shell import shell

RULES = """use onnx;
use   helpers;
// Größe
exact rule first { Pad(x, mode: "é😀", ..) where small(x), x.rank > 0 => Neg(x);
  test (x: f32[1]) Pad(x, [0, 0], mode: "é😀") =>  Neg(x); }
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("é dir")
    (folder / "main.rules").write_text(RULES)
    (folder / "helpers.rules").write_text("\n/// Few axes.\nfn small(v: value) -> bool = v.rank < 3;\n")
    nvim = Path(sys.executable).with_name("nvim")
    command = [nvim, "--clean", "--headless", "-l", Path(__file__).with_name("neovim.lua"), ROOT / "editors/nvim"]
    places = "XDG_STATE_HOME=$PWD XDG_CACHE_HOME=$PWD"
    return json.loads(shell(f"{places} {shlex.join(map(str, command))} main.rules 2> nvim.log", folder))


def test_neovim_knows_the_language(seen):
    assert seen["filetype"] == "regraft"
    groups = {"exact": "Declaration", "where": "Keyword", "Pad": "Operator", "f32": "Type", "Größe": "Comment"}
    assert seen["highlights"] == {word: "regraft" + group for word, group in groups.items()}


def test_diagnostics_follow_the_typing(seen):
    assert seen["opened"] == []
    assert seen["misspelt"] == [{"message": "unknown operator `Ngg`; did you mean `Neg`?", "text": "Ngg"}]
    assert [one["message"] for one in seen["failing"]] == ["this test fails\nexpected: Neg(x)\nactual:   Abs(x)"]
    assert [one["message"] for one in seen["half_written"]] == ["expected `:`, `)` or `,`, found the end of the file"]


def test_hover(seen):
    hovers = seen["hovers"]
    assert hovers["binding"] == "```rules\nx: value\n```\n"
    assert hovers["fn"] == "```rules\nfn small(v: value) -> bool\n```\nFew axes."
    assert "fn rank(x: value) -> int" in hovers["builtin"]
    assert hovers["op"].startswith("```rules\nop onnx.Pad(data: T, pads: i64, ")
    assert "padded" in hovers["op"]


def test_definitions_and_symbols(seen):
    assert seen["imported"]["uri"].endswith("/helpers.rules")
    assert seen["imported"]["range"]["start"] == {"line": 2, "character": 3}
    assert seen["built_in"].startswith("  op Pad since ")
    assert seen["symbols"] == ["first"]


def test_completion_in_a_half_written_rule(seen):
    assert seen["in_call"][0] == "axis"
    assert {"data", "Relu", "small", "is_float", "f16"} <= set(seen["in_call"])
    assert not {"mode", "x", "next"} & set(seen["in_call"])
    assert {"rank", "dtype", "small"} <= set(seen["after_dot"])
    assert "Relu" not in seen["after_dot"]


def test_formatting(seen):
    assert seen["formatted"][1:6] == [
        "use helpers;",
        "",
        "// Größe",
        "exact rule first {",
        '  Pad(x, mode: "é😀", ..) where small(x), x.rank > 0 => Abs(x);',
    ]


def test_the_vs_code_grammar_scopes_a_rule():
    folder = ROOT / "editors/vscode"
    path = json.loads((folder / "package.json").read_text())["contributes"]["grammars"][0]["path"]
    patterns = json.loads((folder / path).read_text())["patterns"]
    scanner = re.compile("|".join(f"(?P<p{at}>{pattern['match']})" for at, pattern in enumerate(patterns)))
    line = 'exact rule r { Pad(x, in: "//") where 1.5 => f32; } // Add'
    scopes = [(found[0], patterns[int(found.lastgroup[1:])]["name"].split(".")[0]) for found in scanner.finditer(line)]
    assert scopes == [
        ("exact rule", "storage"),
        ("Pad", "entity"),
        ('"//"', "string"),
        ("where", "keyword"),
        ("1.5", "constant"),
        ("=>", "keyword"),
        ("f32", "support"),
        ("// Add", "comment"),
    ]
