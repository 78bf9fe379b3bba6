"""Runs a program, and measures it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Process:
    seconds: float
    megabytes: float
    log: str


def run(*command: str | Path) -> Process:
    """A child's peak memory starts at its parent's, which is why workloads are made by another process."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        assert child.stdout is not None
        log = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"{command[0]} ended with status {child.returncode}:\n{log}")
    return Process(time.perf_counter() - began, usage.ru_maxrss / 1024, log)
