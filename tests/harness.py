"""What the Python tests share: running regraft, running ONNX Runtime, and comparing the two sides."""

import json
import os
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

ROOT = Path(__file__).parent.parent
REGRAFT = os.environ.get("REGRAFT", str(ROOT / "build/bin/regraft"))
RUNTIME_LIBRARY = next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so*"))
TRAPS = sorted((ROOT / "tests/traps").glob("*.onnxtxt"))
BACKEND_TESTS = Path(onnx.__file__).parent / "backend/test/data"
NODE_TESTS = sorted(BACKEND_TESTS.glob("node/*"))  # PyPI's onnx, which only slow tests use, has none.


def regraft(*arguments, status=0, **options):
    """Runs the program, and requires that exit status."""
    done = subprocess.run([REGRAFT, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done


def load(source):
    """A ModelProto from one, from ONNX's text form, or from a file of either form."""
    if isinstance(source, Path):
        source = source.read_text() if source.suffix == ".onnxtxt" else onnx.load(source)
    return onnx.parser.parse_model(source) if isinstance(source, str) else source


def all_nodes(graph):
    """Those of subgraphs too."""
    pending = [graph]
    while pending:
        for node in pending.pop().node:
            yield node
            for attribute in node.attribute:
                pending += [attribute.g] if attribute.type == attribute.GRAPH else attribute.graphs


@dataclass
class Optimised:
    model: onnx.ModelProto
    report: dict[str, Any]

    @property
    def operators(self):
        return Counter(node.op_type for node in all_nodes(self.model.graph))


def optimise(source, *options):
    """Puts a file, or whatever `load` takes, through `regraft opt`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not isinstance(source, Path):
            onnx.save(load(source), folder / "in.onnx")
            source = folder / "in.onnx"
        regraft("opt", source, "-o", folder / "out.onnx", "--report", folder / "report.json", *options)
        return Optimised(onnx.load(folder / "out.onnx"), json.loads((folder / "report.json").read_text()))


def session(model):
    """ONNX Runtime with its own rewriting off, so that it runs just what the model says."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def free_inputs(model):
    """Those that a caller may give. Before IR version 4, that leaves out the initializers."""
    constants = {tensor.name for tensor in model.graph.initializer if model.ir_version < 4}
    return [value for value in model.graph.input if value.name not in constants]


def random_inputs(model, seed=0, sizes=None, scale=1.0):
    """A value for each input. Odd seeds override defaults too. Symbols not in `sizes` get small sizes."""
    random = np.random.default_rng(seed)
    sizes = dict(sizes or {})
    defaults = {tensor.name for tensor in model.graph.initializer}

    def extent(dim):
        if dim.WhichOneof("value") == "dim_value":
            return dim.dim_value
        return sizes.setdefault(dim.dim_param, int(random.integers(1, 6)))

    inputs = {}
    for value in free_inputs(model):
        if value.name in defaults and seed % 2 == 0:
            continue
        shape = [extent(dim) for dim in value.type.tensor_type.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        ranges = {"b": (0, 2), "u": (1, 5), "i": (-3, 4)}
        data = random.integers(*ranges[dtype.kind], shape) if dtype.kind in ranges else random.normal(0, scale, shape)
        inputs[value.name] = np.asarray(data).astype(dtype)
    return inputs


def read_test_data(folder, side):
    """The tensors `input_N.pb` or `output_N.pb` of a data set, in order."""
    count = len(list(folder.glob(f"{side}_*.pb")))
    return [numpy_helper.to_array(onnx.load_tensor(folder / f"{side}_{at}.pb")) for at in range(count)]


def assert_close(actual, expected, tolerance=1e-4):
    """Arrays or nested lists of them. Floats may differ by `tolerance` of the largest finite magnitude."""
    if isinstance(expected, list):
        for left, right in zip(actual, expected, strict=True):
            assert_close(left, right, tolerance)
        return
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind in "biuOSU":
        np.testing.assert_array_equal(actual, expected)
        return
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    actual, expected = actual.astype(wide), expected.astype(wide)
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * largest, equal_nan=True)


def assert_same_interface(before, after):
    assert free_inputs(after) == free_inputs(before)
    assert list(after.graph.output) == list(before.graph.output)


def assert_equivalent(before, after, trials=4, tolerance=1e-4, **input_options):
    """`after` is valid, has the interface of `before`, and gives its results in ONNX Runtime."""
    before = load(before)
    onnx.checker.check_model(after, full_check=True)
    assert_same_interface(before, after)
    original, rewritten = session(before), session(after)
    for seed in range(trials):
        inputs = random_inputs(before, seed, **input_options)
        assert_close(rewritten.run(None, inputs), original.run(None, inputs), tolerance)
