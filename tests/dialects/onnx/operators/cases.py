"""Puts models through the evaluator and the inference, by way of the program in run_cases.cpp."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from tests.harness import ROOT, load, read_test_data

RUN_CASES = os.environ.get("RUN_CASES", str(ROOT / "build/tests/bin/run_cases"))


@dataclass
class Outcome:
    types: list[str]
    false_claims: str
    refusal: str
    results: list[np.ndarray]


def evaluate_all(cases):
    """Each case is a model, its inputs in order, and the outputs that its inferred types must agree with."""
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, str(number)) for number in range(len(cases))]
        for folder, (model, inputs, outputs) in zip(folders, cases, strict=True):
            folder.mkdir()
            (folder / "model.onnx").write_bytes(load(model).SerializeToString())
            for side, arrays in (("input", inputs), ("output", outputs)):
                for at, array in enumerate(arrays):
                    (folder / f"{side}_{at}.pb").write_bytes(numpy_helper.from_array(array).SerializeToString())
        listing = "".join(f"{folder}\n" for folder in folders)
        done = subprocess.run([RUN_CASES], input=listing, capture_output=True, text=True, timeout=300)
        lines = [line.split("\t") for line in done.stdout.splitlines()]
        assert done.returncode == 0, done.stderr + onnx.printer.to_text(load(cases[len(lines)][0]))
        return [
            Outcome(types.split(";"), claims, refusal, read_test_data(folder, "result"))
            for folder, (types, claims, refusal) in zip(folders, lines, strict=True)
        ]


def evaluate(model, *inputs):
    return evaluate_all([(model, inputs, [])])[0]


def with_free_sizes(model, inputs):
    """The model with its small integer inputs made constants, and a symbol for every size of the others."""
    changed = onnx.ModelProto()
    changed.CopyFrom(model)
    changed.ir_version = max(changed.ir_version, 4)
    graph = changed.graph
    graph.ClearField("input")
    left = []
    for value, array in zip(model.graph.input, inputs, strict=True):
        if array.dtype == "int64" and array.ndim <= 1:
            graph.initializer.append(numpy_helper.from_array(array, value.name))
            continue
        sizes = [f"{value.name}_{axis}" for axis in range(array.ndim)]
        graph.input.append(onnx.helper.make_tensor_value_info(value.name, value.type.tensor_type.elem_type, sizes))
        left.append(array)
    return changed, left
