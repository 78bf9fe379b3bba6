"""Runs each fuzzer for some minutes of CPU time, or until its first finding."""

import argparse
import hashlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.fuzz.seeds import MOST_BYTES, SEEDS, words

FLAGS = [
    f"-max_len={MOST_BYTES}",
    "-timeout=60",
    "-rss_limit_mb=4096",
    "-entropic_scale_per_exec_time=1",
    "-print_final_stats=1",
    "-dict=words",
    "-artifact_prefix=findings/",
]


def prepare(target: str, folder: Path) -> None:
    """The corpus grows from run to run."""
    (folder / "findings").mkdir(parents=True, exist_ok=True)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in words()))
    if not (folder / "corpus").exists():
        (folder / "corpus").mkdir()
        for seed in SEEDS[target]():
            if len(seed) <= MOST_BYTES:
                (folder / "corpus" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(program: Path, folder: Path, seconds: float) -> bool:
    """libFuzzer's own limit is on the clock, which says little on a busy machine."""
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([program, *FLAGS, "corpus"], cwd=folder, stdout=log, stderr=log)
        spent = 0.0
        while process.poll() is None:
            if (spent := cpu_seconds(process.pid)) >= seconds:
                process.send_signal(signal.SIGUSR1)
            time.sleep(0.5)
    text = (folder / "log").read_text(errors="replace")
    runs = re.findall(r"number_of_executed_units: (\d+)", text)
    result = "no finding" if process.returncode == 0 else f"a finding, see {folder / 'log'}"
    print(f"{folder.name}: {int(runs[-1]) if runs else 0:,} runs in {spent / 60:.1f} CPU-minutes, {result}", flush=True)
    return process.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--minutes", type=float, default=10, help="for each target (default: 10)")
    parser.add_argument("--only", action="append", choices=SEEDS, help="run just this target; may be repeated")
    arguments = parser.parse_args()
    is_clean = True
    for target in arguments.only or SEEDS:
        folder = arguments.build / "fuzz" / target
        prepare(target, folder)
        is_clean &= fuzz(arguments.build.resolve() / f"tests/bin/fuzz_{target}", folder, 60 * arguments.minutes)
    return 0 if is_clean else 1


if __name__ == "__main__":
    sys.exit(main())
