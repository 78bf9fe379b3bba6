"""Runs the examples in the manual.

A block with a title is saved under that name. A `rules` block without one must pass its own tests. In a `console`
block, each `$` line is run, and must print the lines that follow it.
"""

import re

import pytest

from tests.harness import ROOT
from tests.tools.shell import shell

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path):
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            (tmp_path / title).write_text(text)
        elif language == "rules":
            (tmp_path / "example.rules").write_text("use onnx;\n" + text)
            assert re.fullmatch(r"[1-9]\d* passed, 0 failed\n", shell("regraft test -Werror example.rules", tmp_path))
        elif language == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, expected = step.split("\n", 1)
                assert shell(command, tmp_path) == expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"`.*?`", "", BLOCK.sub("", page.read_text())))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_lists_every_built_in_function():
    prelude = (ROOT / "grammar/prelude.rules").read_text().split("// Numbers.")[1]
    reference = (ROOT / "docs/language.md").read_text()
    assert [name for name in re.findall(r"builtin fn ([a-z]\w*)", prelude) if f"`{name}`" not in reference] == []
