"""Times the rule compiler, the interpreter, and what rules that never fire cost."""

import json
import random
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.editor import diagnostic_seconds
from bench.process import run

ROOT = Path(__file__).parent.parent
UNARY = ["Tanh", "Sin", "Cos", "Neg"]
BINARY = ["Add", "Sub", "Mul"]
PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(host CXX)
find_package(regraft REQUIRED COMPONENTS onnx)
regraft_add_rules(idle FILES idle.rules NO_TESTS)
add_executable(host {main})
target_link_libraries(host PRIVATE idle regraft::standard regraft::onnx)
"""


def idle_rule(number: int, chance: random.Random) -> str:
    """One to three of the graph's own operators, over something that it never has."""
    pattern, guard = chance.choice(
        [
            (f"{chance.choice(['Relu', 'Erf', 'Floor', 'Exp', 'Sqrt'])}(x)", ""),
            (f"{chance.choice(BINARY)}(x, {number})", ""),
            (f"Cast(x, to: {chance.choice(['i8', 'f16', 'i64', 'bool'])})", ""),
            (f"x is {chance.choice(['i32', 'bf16'])}[..]", ""),
            ("x", f" where x.rank == {2 + number % 6}"),
        ]
    )
    for _ in range(chance.randint(1, 3)):
        kind = chance.choice(UNARY + BINARY)
        pattern = f"{kind}({pattern})" if kind in UNARY else f"{kind}({pattern}, _)"
    return f"lossy rule idle{number} {{ {pattern}{guard} => Abs(x); }}\n"


def write_idle_rules(path: Path) -> None:
    chance = random.Random(1)
    text = "use onnx;\n" + "".join(idle_rule(number, chance) for number in range(1000))
    for count in 10, 1000:
        text += f"set first{count} {{ {' '.join(f'idle{number};' for number in range(count))} }}\n"
    path.write_text(text)


def write_tested_rules(path: Path) -> None:
    rule = """exact rule r{0} {{
      Sub(Add(x, {0}), {0}) where is_integer(x.dtype) => x;
      test (x: i32[n]) Sub(Add({0}, x), {0}) => x;
      test (x: f32[n]) Sub(Add(x, {0}), {0}) unchanged;
    }}\n"""
    path.write_text("use onnx;\n" + "".join(map(rule.format, range(20))))


def measure_rules(program: Path, size: int, repeats: int, folder: Path) -> None:
    def show(label: str, measure: Callable[[], float], times: int = repeats) -> float:
        seconds = min(measure() for _ in range(times))
        print(f"{label:<52}{seconds:9.3f} s", flush=True)
        return seconds

    def rewrite(*options: str | Path) -> float:
        run(program, "opt", model, "-o", folder / "out.onnx", "--report", folder / "report.json", *options)
        return float(json.loads((folder / "report.json").read_text())["seconds"]["rewrite"])

    model, idle, tested = folder / "dag.onnx", folder / "idle.rules", folder / "tested.rules"
    run(sys.executable, "-m", "bench.workloads", "dag", str(size), folder / "dag")
    write_idle_rules(idle)
    write_tested_rules(tested)
    print()
    compiled = show("dag, default rules, compiled", rewrite)
    interpreted = show("dag, default rules, interpreted", lambda: rewrite("--rules", ROOT / "rules/default.rules"))
    show("regraft test, 20 rules", lambda: run(program, "test", tested).seconds)
    for file in sorted((ROOT / "rules").rglob("*.rules"), key=lambda path: -path.stat().st_size)[:2]:
        show(f"language server, diagnostics for {file.name}", partial(diagnostic_seconds, program, file), times=1)
    rulec: list[str | Path] = [program.with_name("rulec"), "-I", ROOT / "rules", idle, "-o", folder / "idle.cpp"]
    show("rulec, 1,000 rules", lambda: run(*rulec).seconds)

    build, cmake = folder / "build", shutil.which("cmake") or "cmake"
    (folder / "CMakeLists.txt").write_text(PROJECT.format(main=ROOT / "bench/host.cpp"))
    run(cmake, "-S", folder, "-B", build, "--toolchain", program.absolute().parent.parent / "toolchain.cmake")
    show("building its output", lambda: run(cmake, "--build", build, "--target", "idle").seconds, times=1)
    run(cmake, "--build", build)
    few = show("dag, 10 rules that never fire", lambda: float(run(build / "host", model, "first10").log))
    many = show("dag, 1,000 rules that never fire", lambda: float(run(build / "host", model, "first1000").log))
    print(f"\ninterpreted to compiled: {interpreted / compiled:.2f}x; 1,000 idle rules to 10: {many / few:.2f}x")
