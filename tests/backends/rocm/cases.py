"""Runs many small models as one, since it is starting a compiler that takes the time."""

import copy
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.backends.rocm.amd.emulator import ARCHITECTURES, Emulated, total
from tests.harness import load, random_inputs, read_test_data, regraft

# A device is `Emulated`, or the options of `regraft run` that choose it. This variable puts a GPU in place of them all.
GPU = os.environ.get("REGRAFT_TEST_DEVICE")
HOSTS = [["--device", "host", "--wavefront", size] for size in (32, 64)]
EMULATED = [Emulated(architecture) for architecture in ARCHITECTURES]
DEVICES = [["--device", GPU, "--blas", choice] for choice in ("off", "auto")] if GPU else [*HOSTS, *EMULATED]
# For what is the same on every architecture.
FEW_DEVICES = DEVICES if GPU else [["--device", "host", "--blas", "on"], Emulated("gfx942")]


@dataclass
class Case:
    name: str
    model: onnx.ModelProto
    inputs: list[np.ndarray]


def text_case(name, text, opset=23, inputs=None):
    model = load(f'<ir_version: 11, opset_import: ["": {opset}]> case {text}')
    return Case(name, model, list(random_inputs(model).values()) if inputs is None else inputs)


def with_prefix(graph, prefix):
    """ONNX's own function misses what subgraphs read from outside."""
    for named in [*graph.input, *graph.output, *graph.value_info, *graph.initializer, *graph.node]:
        named.name = named.name and prefix + named.name
    for node in graph.node:
        for names in node.input, node.output:
            names[:] = [name and prefix + name for name in names]
        for attribute in node.attribute:
            if attribute.HasField("g"):
                with_prefix(attribute.g, prefix)
    return graph


def merge(cases):
    """The cases must share their opsets."""
    graph = helper.make_graph([], "merged", [], [])
    for case in cases:
        graph.MergeFrom(with_prefix(copy.deepcopy(case.model.graph), f"{case.name}/"))
    return helper.make_model(
        graph, opset_imports=cases[0].model.opset_import, ir_version=max(4, cases[0].model.ir_version)
    )


def write(cases, folder):
    onnx.save(merge(cases), folder / "model.onnx")
    for at, array in enumerate(array for case in cases for array in case.inputs):
        onnx.save_tensor(numpy_helper.from_array(array), folder / f"input_{at}.pb")
    return folder / "model.onnx"


class Results(list[list[np.ndarray]]):
    """The outputs of each case. The emulator also tells its `launches`, and the sums of their `counts`."""

    def __init__(self, outputs, device, launches):
        super().__init__(outputs)
        self.device, self.launches, self.counts = device, launches, total(launches)


def run(cases, devices):
    """For each device, its `Results`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = write(cases, folder)
        for device in devices:
            launches = []
            if isinstance(device, Emulated):
                device.compile(model, folder / "compiled", "--inputs", folder)
                launches, _ = device.run(folder / "compiled", "--inputs", folder, "--outputs", folder / "out")
            else:
                regraft("run", model, *device, "--inputs", folder, "--outputs", folder / "out")
            outputs = iter(read_test_data(folder / "out", "output"))
            yield Results([[next(outputs) for _ in case.model.graph.output] for case in cases], device, launches)


def run_at_sizes(trials, devices, *options):
    """Compiles once with no inputs given. Each trial has the same models with other inputs, and gets a `Results`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for device in devices:
            model, compiled = write(trials[0], folder), folder / "compiled"
            if isinstance(device, Emulated):
                device.compile(model, compiled, *options)
            elif "reference" not in device:
                blas = device[device.index("--blas") :][:2] if "--blas" in device else []
                regraft("compile", model, "--arch", architecture_of(device[1]), *blas, *options, "-o", compiled)
            results = []
            for cases in trials:
                write(cases, folder)
                files, launches = ["--inputs", folder, "--outputs", folder / "out"], []
                if isinstance(device, Emulated):
                    launches, _ = device.run(compiled, *files)
                else:
                    wavefront = device[2:] if "--wavefront" in device else []
                    regraft("run", model if "reference" in device else compiled, *device[:2], *wavefront, *files)
                outputs = iter(read_test_data(folder / "out", "output"))
                results.append(
                    Results([[next(outputs) for _ in c.model.graph.output] for c in cases], device, launches)
                )
            yield results


def architecture_of(device):
    return (
        "host"
        if device == "host"
        else re.search(r"\b(gfx[0-9a-f]+|sm_\d+)\b", regraft("doctor", "--device", device).stdout)[1]
    )


def mismatches(cases, actual, expected, check):
    """What `check` objects to, by the name of the case."""
    found = {}
    for case, left, right in zip(cases, actual, expected, strict=True):
        try:
            for pair in zip(left, right, strict=True):
                check(*pair)
        except AssertionError as error:
            found[case.name] = str(error)
    return found
