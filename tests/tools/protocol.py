"""Talks to the language server with no editor."""

import json
import re
import subprocess

from tests.harness import REGRAFT


def request(number, method, **parameters):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}


def notification(method, **parameters):
    return {"jsonrpc": "2.0", "method": method, "params": parameters}


def opened(uri, text):
    return notification("textDocument/didOpen", textDocument={"uri": uri, "text": text})


def converse(messages, *options):
    """The exit status, and all that the server sent."""
    bodies = [json.dumps(message).encode() for message in messages]
    feed = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    done = subprocess.run([REGRAFT, "lsp", *map(str, options)], input=feed, capture_output=True, timeout=60)
    return done.returncode, [json.loads(body) for body in re.split(rb"Content-Length: \d+\r\n\r\n", done.stdout)[1:]]


def diagnostics(uri, text, *options):
    _, replies = converse([request(1, "initialize"), opened(uri, text)], *options)
    return [diagnostic["message"] for diagnostic in replies[-1]["params"]["diagnostics"]]
