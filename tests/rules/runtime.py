"""What ONNX Runtime makes of a model."""

import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as state

from tests.harness import assert_close, load, session

LEVELS = onnxruntime.GraphOptimizationLevel
FAILURES = state.Fail, state.InvalidArgument, state.InvalidGraph, state.NotImplemented, state.RuntimeException


def model(graph, opset=23):
    return load(f'<ir_version: 10, opset_import: ["" : {opset}, "com.microsoft" : 1]> g {graph}')


def assert_same_results(before, after, inputs, tolerance=1e-5):
    assert_close(session(after).run(None, inputs), session(before).run(None, inputs), tolerance)


def start(model, level, output=""):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level, options.optimized_model_filepath = level, str(output)
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.enable_mem_reuse = False  # It would take axes of one name for one size.
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def can_load(model, optimises=False):
    try:
        start(model, LEVELS.ORT_ENABLE_ALL if optimises else LEVELS.ORT_DISABLE_ALL)
    except FAILURES:
        return False
    return True


def optimised_operators(model, folder):
    start(model, LEVELS.ORT_ENABLE_EXTENDED, folder / "runtime.onnx")
    return {node.op_type for node in onnx.load(folder / "runtime.onnx").graph.node}
