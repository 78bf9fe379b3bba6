"""The `regraft` command."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores this signal, and a program that it starts would too.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin/regraft", ["regraft", *sys.argv[1:]])


if __name__ == "__main__":
    main()
