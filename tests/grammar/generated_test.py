"""The parser and the lexer that builds without Bison and re2c use."""

import hashlib

from tests.harness import ROOT


def test_they_were_made_from_the_present_sources():
    folder = ROOT / "grammar/generated"
    recorded = {name: digest for digest, name in map(str.split, (folder / "sources.sha256").read_text().splitlines())}
    present = {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in ("../parser.y", "../lexer.re")
    }
    assert recorded == present, "run ./dev grammar"
