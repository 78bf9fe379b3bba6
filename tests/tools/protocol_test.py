"""What the Language Server Protocol asks of a server, whatever the editor."""

import pytest

from tests.tools.protocol import converse, diagnostics, notification, opened, request


def test_the_life_cycle():
    early, late = opened("file:///early.rules", "?"), opened("file:///late.rules", "?")
    hover, initialise = "textDocument/hover", "initialize"
    steps = [request(1, hover), early, request(2, initialise), request(3, initialise), request(4, "shutdown"), late]
    status, replies = converse([*steps, request(5, hover), notification("exit")])
    assert status == 0
    codes = [(reply["id"], reply.get("error", {}).get("code")) for reply in replies]
    assert codes == [(1, -32002), (2, None), (3, -32600), (4, None), (5, -32600)]
    assert converse([request(1, initialise), notification("exit")])[0] == 1


def test_a_change_of_nothing():
    document = {"uri": "file:///a.rules"}
    change = notification("textDocument/didChange", textDocument=document, contentChanges=[])
    outline = request(2, "textDocument/documentSymbol", textDocument=document)
    _, replies = converse([request(1, "initialize"), opened(document["uri"], "fn one() -> int = 1;"), change, outline])
    assert [symbol["name"] for symbol in replies[-1]["result"]] == ["one"]


@pytest.mark.parametrize("start", ["file://", "file:", "file://localhost", "FILE://"])
def test_every_form_of_a_file_uri_finds_its_imports(tmp_path, start):
    (tmp_path / "a b").mkdir()
    (tmp_path / "a b/helpers.rules").write_text("fn one() -> int = 1;")
    assert diagnostics(f"{start}{tmp_path}/a%20b/main.rules", "use helpers; fn two() -> int = one() + 1;") == []


def test_a_buffer_without_a_file():
    assert diagnostics("untitled:Untitled-1", "fn one() -> int = on;") != []
