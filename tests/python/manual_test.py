"""Runs the examples of docs/python.md."""

import doctest

from tests.harness import ROOT


def test_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REGRAFT_CACHE", str(tmp_path))
    text = (ROOT / "docs/python.md").read_text().replace("```", "")
    failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0))
    assert failed == 0 < tried
