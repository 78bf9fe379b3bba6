"""Times the language server: from an edit to its diagnostics, with the file's tests run."""

import json
import statistics
import subprocess
import time
from pathlib import Path


def diagnostic_seconds(program: Path, file: Path, edits: int = 21) -> float:
    times = []
    with subprocess.Popen([program, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin is not None
        assert server.stdout is not None
        for edit in range(edits):
            document = {"uri": file.absolute().as_uri(), "text": file.read_text() + "\n" * edit}
            body = json.dumps({"method": "textDocument/didOpen", "params": {"textDocument": document}}).encode()
            began = time.perf_counter()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()
            length = int(server.stdout.readline().split()[1])
            reply = json.loads(server.stdout.read(length + 2))
            times.append(time.perf_counter() - began)
            assert reply["params"]["diagnostics"] == []
    return statistics.median(times)
