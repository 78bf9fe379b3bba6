"""The `regraft` command. It is outside the package, whose import would take longer than most commands do."""

import os
import signal
import sys


def main() -> None:
    # Python ignores this signal, and a program that it starts would too.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(f"{__file__.rpartition('/')[0]}/regraft/bin/regraft", ["regraft", *sys.argv[1:]])
