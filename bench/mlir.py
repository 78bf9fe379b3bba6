"""Builds examples/mlir, and times its pass beside MLIR's canonicaliser and CSE in the same program."""

import re
import sys
from pathlib import Path

from bench.process import run

ROOT = Path(__file__).parent.parent
CONTENDERS = {"--regraft": "RegraftPass", "--canonicalize --cse": "Canonicalizer|CSE"}


def build_example(build: Path, folder: Path) -> Path:
    run("cmake", "--build", build, "--target", "regraft_installed")
    run("cmake", "--install", build, "--prefix", folder / "prefix")
    options = "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={folder / 'prefix'}"
    run("cmake", "-S", ROOT / "examples/mlir", "-B", folder / "example", *options)
    run("cmake", "--build", folder / "example")
    return folder / "example/regraft-opt"


def measure_mlir(regraft: Path, size: int, repeats: int, folder: Path) -> None:
    """The pass's time includes both conversions. Neither side's includes MLIR's verifier."""
    program = build_example(regraft.parent.parent, folder)
    run(sys.executable, "-m", "bench.workloads", "dag", str(size), folder / "dag")
    options = "--mlir-timing", "--mlir-disable-threading", "--verify-each=false", "-o", folder / "out.mlir"
    best = []
    print()
    for passes, names in CONTENDERS.items():
        logs = [run(program, *passes.split(), folder / "dag.mlir", *options).log for _ in range(repeats)]
        timing = re.compile(rf"([\d.]+) \( *[\d.]+%\) .*(?:{names})$", re.MULTILINE)
        best.append(min(sum(map(float, timing.findall(log))) for log in logs))
        with (folder / "out.mlir").open() as lines:
            print(f"regraft-opt {passes}: {best[-1]:.3f} s, leaves {sum(' = ' in line for line in lines)} operations")
    print(f"ratio: {best[1] / best[0]:.1f}x")
