"""Runs a command as a user of this build would."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.harness import REGRAFT

BIN = Path(REGRAFT).parent
CMAKE = Path(os.environ.get("CMAKE") or shutil.which("cmake") or "cmake")


def shell(command, folder, status=0):
    """Returns all that it printed."""
    path = os.pathsep.join([str(BIN), str(CMAKE.parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "REGRAFT_BUILD": str(BIN.parent)}
    if shutil.which("ninja", path=path):
        environment["CMAKE_GENERATOR"] = "Ninja"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 600}
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, env=environment, **options)
    assert done.returncode == status, done.stdout + "".join(log.read_text() for log in folder.glob("*.log"))
    return done.stdout
