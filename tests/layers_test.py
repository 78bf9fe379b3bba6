"""Includes run one way between folders, in the order of docs/architecture.md, and the first know no dialect."""

import re
from pathlib import PurePath

from tests.harness import ROOT

ORDER = ["support", "ir/scalar", "ir", "grammar", "engine", "verify", "dialects/onnx", "dialects/pnnx", "rules"]
ORDER += ["backends", "tools", "tools/tasks", "tools/report", "tools/c", "tools/lsp", "tools/regraft", "python"]
ENGINE = {"support", "ir/scalar", "ir", "grammar", "engine"}
GENERIC = ENGINE | {"verify"}
PUBLIC = ROOT / "include/regraft"


def folder_of(path):
    return next((str(parent) for parent in PurePath(path).parents if str(parent) in ORDER), None)


def sources():
    """Each file with its folder. A public header belongs to the folder that its path names."""
    for base in (ROOT, PUBLIC):
        for top in {folder.split("/")[0] for folder in ORDER}:
            for file in (base / top).rglob("*.[ch]pp"):
                yield file, folder_of(file.relative_to(base))


def test_includes_run_one_way():
    edges = set()
    for file, folder in sources():
        for header in re.findall(r'^#include (?:"|<regraft/)(.*)[">]', file.read_text(), re.MULTILINE):
            if folder_of(header):
                edges.add((folder, folder_of(header)))
    assert ("engine", "grammar") in edges
    assert [(user, used) for user, used in edges if ORDER.index(user) < ORDER.index(used)] == []
    assert {used for user, used in edges if user in ENGINE} == ENGINE


def test_public_headers_need_no_others():
    assert [file.name for file in PUBLIC.rglob("*.h*") if re.search('^#include "', file.read_text(), re.M)] == []


def generic_code():
    """Each file above the dialects, without its comments, which may give examples."""
    files = [file for file, folder in sources() if folder in GENERIC]
    for file in [*files, *(ROOT / "grammar" / name for name in ("lexer.re", "parser.y", "prelude.rules"))]:
        yield str(file.relative_to(ROOT)), re.sub(r'("(?:\\.|[^"\\\n])*")|//.*', r"\1", file.read_text())


def test_generic_code_names_no_operator_or_attribute_of_onnx():
    schemas = (ROOT / "rules/onnx/schemas.rules").read_text()
    operators = set(re.findall(r"\bop (\w+)", schemas))
    attributes = set(re.findall(r"(\w+)\??: \[?(?:int|float|string|dtype|tensor|graph)\b", schemas))
    words_of_the_language = {
        "axes",
        "body",
        "dtype",
        "max",
        "min",
        "pattern",
        "shape",
        "size",
        "split",
        "to",
        "type",
        "value",
    }
    assert {"Conv", "auto_pad"} < operators | attributes
    banned = (operators | attributes) - words_of_the_language
    assert [
        (name, word) for name, code in generic_code() for word in re.findall(r'"(\w+)"', code) if word in banned
    ] == []


def test_generic_code_has_no_case_for_onnx():
    """`opset` is the language's word for the version of any dialect, but only ONNX has an opset 13."""
    cases = r'(?i)onnx|kind\(""|domain\.empty\(\)|(?:opset|since|version)\w*(?:\(\))? *(?:[<>]=?|==) *(?:[2-9]|\d\d)'
    assert {(name, found) for name, code in generic_code() for found in re.findall(cases, code)} == {
        ("grammar/check/context.cpp", "onnx"),  # The hint for a file that has no `use` at all.
        ("include/regraft/ir/graph.hpp", "domain.empty()"),  # No dot is printed after an empty domain.
        ("ir/dialect.cpp", "domain.empty()"),  # Operators without a domain cannot be declared again.
    }
