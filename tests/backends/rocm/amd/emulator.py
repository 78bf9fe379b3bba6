"""Compiles a model for an AMD GPU, and runs it with `regraft run --device hip` on the stand-in for HIP."""

import json
import os
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tests.harness import REGRAFT, regraft

ARCHITECTURES = ["gfx90a", "gfx942", "gfx1100", "gfx1201"]
INSTALLATION = Path(REGRAFT).parent.parent / "tests/rocm"


@dataclass
class Launch:
    kernel: str
    operators: str
    counts: Counter[str]


def total(launches):
    """The sums of the counts, with `launches` and `global_bytes` too."""
    counts = sum((launch.counts for launch in launches), Counter(launches=len(launches)))
    counts["global_bytes"] = counts["global_read_bytes"] + counts["global_written_bytes"]
    return counts


def read_launches(file):
    entries = map(json.loads, file.read_text().splitlines() if file.exists() else [])
    return [Launch(entry["kernel"], entry["operators"], Counter(entry["counts"])) for entry in entries]


@dataclass(frozen=True)
class Emulated:
    architecture: str
    options: tuple[str, ...] = ()
    """For `regraft compile`."""

    def environment(self, **settings):
        """With it, regraft finds this device. `plan=x` sets REGRAFT_EMULATOR_PLAN, and so on."""
        assert (INSTALLATION / "lib/libamdhip64.so.6").exists(), "the emulator is not built: ./dev build emulator"
        named = {f"REGRAFT_EMULATOR_{name.upper()}": str(value) for name, value in settings.items()}
        return os.environ | {"ROCM_PATH": str(INSTALLATION), "REGRAFT_EMULATOR_ARCH": self.architecture} | named

    def compile(self, model, folder, *inputs):
        options = ["--arch", self.architecture, "--blas", "off", *self.options, *inputs]
        regraft("compile", model, *options, "-o", folder, env=self.environment())

    def run(self, folder, *options):
        """Runs a compiled folder. Returns what it launched, and what regraft printed."""
        with tempfile.TemporaryDirectory() as scratch:
            counts = Path(scratch, "counts")
            done = regraft("run", folder, "--device", "hip", *options, env=self.environment(plan=folder, counts=counts))
            assert "libamdhip64:" not in done.stderr, done.stderr
            return read_launches(counts), done.stdout
