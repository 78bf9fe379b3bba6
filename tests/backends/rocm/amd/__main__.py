"""Runs a model or a compiled folder on the emulator of AMD GPUs, and prints the work that each kernel did.

Inputs that are not given are random floats, or integer zeros. Other options go to `regraft compile`.
"""

import argparse
import json
import math
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import ml_dtypes
import numpy as np

from tests.backends.rocm.amd.emulator import ARCHITECTURES, Emulated, total

COLUMNS = {
    "launches": "launches",
    "instructions": "instructions",
    "matrix_macs": "matrix MACs",
    "global_read_bytes": "bytes read",
    "global_written_bytes": "bytes written",
    "lds_bytes": "LDS bytes",
    "lds_bank_conflicts": "bank conflicts",
}


def invented(binding, random):
    kind, shape = binding["type"], binding["shape"]
    if kind == "bool" or kind[0] in "iu":
        return np.zeros(shape, bool if kind == "bool" else f"{kind[0]}{math.ceil(int(kind[1:]) / 8)}")
    name = kind.replace("f8", "float8_") if kind.startswith("f8") else kind.replace("f", "float")
    return random.normal(size=shape).astype(getattr(ml_dtypes, name, name))


def invented_inputs(plan, given, scratch):
    random = np.random.default_rng(0)
    for at, binding in enumerate(plan["inputs"]):
        if not binding["has_default"] and binding["name"] not in given:
            np.save(scratch / f"{at}.npy", invented(binding, random))
            yield f"--input={binding['name']}={scratch / f'{at}.npy'}"


def print_counts(launches):
    by_kernel = defaultdict(list)
    for launch in launches:
        by_kernel[launch.kernel].append(launch)
    rows = [(kernel, total(group), group[0].operators) for kernel, group in by_kernel.items()]
    rows.sort(key=lambda row: -row[1]["instructions"])
    print(f"{'kernel':<16}", *(f"{title:>14}" for title in COLUMNS.values()), " operators")
    for kernel, counts, operators in [*rows, ("total", total(launches), "")]:
        print(f"{kernel:<16}", *(f"{counts[key]:>14,}" for key in COLUMNS), "", operators[:60])


def main(scratch):
    parser = argparse.ArgumentParser("./dev emulate", description=__doc__, allow_abbrev=False)
    parser.add_argument("model", type=Path, help="a model, or a folder that was compiled with --blas off")
    parser.add_argument("--arch", choices=ARCHITECTURES, default="gfx942", help="for a model (default: gfx942)")
    parser.add_argument("--input", action="append", default=[], metavar="NAME=FILE.npy")
    parser.add_argument("--inputs", metavar="DIR", help="every input, in ONNX's test-data layout")
    parser.add_argument("--outputs", metavar="DIR", help="where to write the outputs, which are otherwise printed")
    arguments, others = parser.parse_known_args()
    inputs = [f"--input={pair}" for pair in arguments.input]
    inputs += ["--inputs", arguments.inputs] if arguments.inputs else []
    folder = arguments.model
    if not folder.is_dir():
        folder = scratch / "compiled"
        Emulated(arguments.arch, tuple(others)).compile(arguments.model, folder, *inputs)
    elif others or not (folder / "plan.json").exists():
        parser.error(f"{folder} must be a compiled folder, which takes no options for compiling")
    plan = json.loads((folder / "plan.json").read_text())
    if not arguments.inputs:
        inputs += invented_inputs(plan, {pair.split("=")[0] for pair in arguments.input}, scratch)
    outputs = ["--outputs", arguments.outputs] if arguments.outputs else []
    launches, printed = Emulated(plan["architecture"]).run(folder, *inputs, *outputs)
    print(printed)
    print_counts(launches)


with tempfile.TemporaryDirectory() as name:
    try:
        main(Path(name))
    except AssertionError as error:
        sys.exit(str(error).rstrip())
