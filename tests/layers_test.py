"""Includes run one way between folders, in the order of docs/architecture.md."""

import re
from pathlib import PurePath

from tests.harness import ROOT

ORDER = ["support", "ir/scalar", "ir", "grammar", "engine", "dialects/onnx", "dialects/pnnx", "verify", "rules"]
ORDER += ["backends", "tools", "tools/tasks", "tools/report", "tools/c", "tools/lsp", "tools/regraft", "python"]
ENGINE = {"support", "ir/scalar", "ir", "grammar", "engine"}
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
