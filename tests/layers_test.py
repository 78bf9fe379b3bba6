"""Includes run one way between folders, in the order of docs/architecture.md."""

import re
from pathlib import PurePath

from tests.harness import ROOT

ORDER = ["ir/scalar", "ir", "ir/onnx", "ir/eval", "ir/pnnx", "grammar", "engine", "verify", "backends", "tools"]
ORDER += ["tools/tasks", "tools/lsp", "tools/regraft", "python"]
ENGINE = {"ir/scalar", "ir", "grammar", "engine"}


def folder_of(path):
    return next((str(parent) for parent in PurePath(path).parents if str(parent) in ORDER), None)


def test_includes_run_one_way():
    edges = set()
    for top in {folder.split("/")[0] for folder in ORDER}:
        for file in (ROOT / top).rglob("*.[ch]pp"):
            for header in re.findall(r'#include "(.*)"', file.read_text()):
                if folder_of(header):
                    edges.add((folder_of(file.relative_to(ROOT)), folder_of(header)))
    assert ("engine", "grammar") in edges
    assert [(user, used) for user, used in edges if ORDER.index(user) < ORDER.index(used)] == []
    assert {used for user, used in edges if user in ENGINE} == ENGINE
