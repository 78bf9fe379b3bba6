"""Times each command on models of awkward forms, at one size and at ten times that."""

import sys
from pathlib import Path

from bench.awkward import FORMS
from bench.process import run

COMMANDS = {
    "opt": "opt {stem}.onnx -o {stem}.out.onnx",
    "text": "opt {stem}.onnxtxt -o {stem}.out.onnx",
    "--opset": "opt {stem}.onnx -o {stem}.out.onnx --opset 23",
    "--html": "opt {stem}.onnx -o {stem}.out.onnx --html {stem}.html",
    "--check": "opt {stem}.onnx -o {stem}.out.onnx --check",
    "explain": "explain {stem}.onnx --rule fuse_gelu",
    "show": "show {stem}.onnx",
}
# Their tensors grow with the model, so running them takes quadratic time.
UNCHECKED = ["symbols", "concats"]


def measure_scaling(program: str, size: int, repeats: int, folder: Path) -> None:
    def seconds(command: str, stem: Path) -> float:
        return min(run(program, *(word.format(stem=stem) for word in command.split())).seconds for _ in range(repeats))

    print(f"\nMilliseconds at {size} operators, and their ratio to those at a tenth of that")
    print(f"{'':<13}", *(f"{name:>13}" for name in COMMANDS))
    stems = {count: folder / f"awkward{count}" for count in (size // 10, size)}
    for form in FORMS:
        for count, stem in stems.items():
            run(sys.executable, "-m", "bench.awkward", form, str(count), stem)
        cells = []
        for name, command in COMMANDS.items():
            if name == "--check" and form in UNCHECKED:
                cells.append("")
                continue
            small, large = (seconds(command, stem) for stem in stems.values())
            cells.append(f"{1e3 * large:.0f} {large / small:4.1f}x")
        print(f"{form:<13}", *(f"{cell:>13}" for cell in cells), flush=True)
