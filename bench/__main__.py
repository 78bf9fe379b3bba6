"""Times `regraft opt` on synthetic graphs beside MLIR's canonicaliser and CSE, and on a large file beside cp.

Each figure is the best of several runs. The exit status is 1 if regraft leaves more or fewer operators than needed.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.mlir import measure_mlir
from bench.pnnx import measure_pnnx
from bench.process import Process, run
from bench.rules import measure_rules
from bench.scaling import measure_scaling

SHAPES = ["dag", "chain", "fanout", "dups"]
MLIR_PROGRAMS = ["mlir-opt-19", "mlir-opt"]
ROW = "{:<8}{:<10}{:>11}{:>9}{:>9}{:>11}{:>10}{:>11}{:>9}"


@dataclass
class Result:
    left: int
    rewrite_seconds: float
    process: Process


def run_regraft(program: str, stem: Path) -> Result:
    process = run(program, "opt", f"{stem}.onnx", "-o", f"{stem}.out.onnx", "--report", f"{stem}.json")
    report = json.loads(Path(f"{stem}.json").read_text())
    return Result(report["operators_after"], report["seconds"]["rewrite"], process)


def run_mlir(program: str, stem: Path) -> Result:
    passes = ["--canonicalize", "--cse", "--mlir-timing", "--mlir-disable-threading"]
    process = run(program, *passes, f"{stem}.mlir", "-o", f"{stem}.out.mlir")
    timings = re.findall(r"([\d.]+) \( *[\d.]+%\) +(?:Canonicalizer|CSE)$", process.log, re.MULTILINE)
    with Path(f"{stem}.out.mlir").open() as lines:
        return Result(sum(" = " in line for line in lines), sum(map(float, timings)), process)


def best(results: list[Result]) -> Result:
    fastest = min(results, key=lambda result: result.process.seconds)
    return Result(fastest.left, min(result.rewrite_seconds for result in results), fastest.process)


def show(shape: str, tool: str, counts: dict[str, int], result: Result) -> None:
    each = 1e9 * result.rewrite_seconds / counts["operators"]
    process = result.process
    figures = f"{result.rewrite_seconds:.3f}", f"{each:.0f}", f"{process.seconds:.3f}", f"{process.megabytes:.0f}"
    print(ROW.format(shape, tool, counts["operators"], counts["needed"], result.left, *figures), flush=True)


def measure_shape(shape: str, options: argparse.Namespace, stem: Path) -> bool:
    counts = json.loads(run(sys.executable, "-m", "bench.workloads", shape, str(options.size), stem).log)
    ours = best([run_regraft(options.regraft, stem) for _ in range(options.repeats)])
    show(shape, "regraft", counts, ours)
    if options.mlir:
        theirs = best([run_mlir(options.mlir, stem) for _ in range(options.repeats)])
        show(shape, "MLIR", counts, theirs)
        rewrite = theirs.rewrite_seconds / ours.rewrite_seconds
        whole = theirs.process.seconds / ours.process.seconds
        memory = theirs.process.megabytes / ours.process.megabytes
        print(ROW.format(shape, "ratio", "", "", "", f"{rewrite:.1f}x", "", f"{whole:.1f}x", f"{memory:.1f}x"))
    return bool(ours.left == counts["needed"])


def anew(output: str, *command: str | Path) -> float:
    """Replacing a large file would add the time to free it."""
    Path(output).unlink(missing_ok=True)
    os.sync()
    return run(*command, output).seconds


def measure_weights(options: argparse.Namespace, stem: Path) -> None:
    source = Path(f"{stem}.onnx")
    print()
    for layout in ("plain", "transposed"):
        run(sys.executable, "-m", "bench.weights", source, layout)
        ours = min(anew(f"{stem}.out.onnx", options.regraft, "opt", source, "-o") for _ in range(options.repeats))
        copy = min(anew(f"{stem}.copy", "cp", "--reflink=never", source) for _ in range(options.repeats))
        print(f"{layout} weights, {source.stat().st_size / 1e6:.0f} MB: regraft {ours:.3f} s, cp {copy:.3f} s")


def main() -> int:
    workloads = [*SHAPES, "weights", "pnnx", "rules", "scaling", "whole-graph"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*workloads, "mlir", "python"], default=workloads)
    parser.add_argument("--size", type=int, default=1_000_000, help="operators in each graph (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=3, help="default: %(default)s")
    parser.add_argument("--regraft", default="build/bin/regraft", metavar="PROGRAM")
    parser.add_argument("--models", default="", metavar="DIR", help="with `python`: time these beside ONNX Runtime")
    installed = next(filter(None, map(shutil.which, MLIR_PROGRAMS)), "")
    parser.add_argument("--mlir", default=installed, metavar="PROGRAM", help="mlir-opt, or '' to leave it out")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")

    print(f"MLIR: {options.mlir or 'left out; Debian has it as mlir-19-tools'}\n")
    print(ROW.format("shape", "tool", "operators", "needed", "left", "rewrite s", "ns each", "process s", "peak MB"))
    with tempfile.TemporaryDirectory() as folder:
        stem = Path(folder, "workload")
        missed = [shape for shape in SHAPES if shape in options.only and not measure_shape(shape, options, stem)]
        if "weights" in options.only:
            measure_weights(options, stem)
        if "pnnx" in options.only:
            measure_pnnx(options.regraft, options.size, options.repeats, Path(folder))
        if "mlir" in options.only:
            measure_mlir(Path(options.regraft), options.size, options.repeats, Path(folder))
        if "rules" in options.only:
            measure_rules(Path(options.regraft), options.size, options.repeats, Path(folder))
        if "scaling" in options.only:
            measure_scaling(options.regraft, options.size // 10, options.repeats, Path(folder))
    if "whole-graph" in options.only:
        print(
            run(sys.executable, "-m", "bench.whole_graph", options.regraft, str(options.size), str(options.repeats)).log
        )
    if "python" in options.only:
        # It loads large packages, which would count in the peak memory of this process's other children.
        print(run(sys.executable, "-m", "bench.python", str(options.size), str(options.repeats), options.models).log)
    if missed:
        print(f"regraft missed the optimal count on: {', '.join(missed)}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
