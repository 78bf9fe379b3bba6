"""What ONNX Runtime makes of a model."""

import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as state

LEVELS = onnxruntime.GraphOptimizationLevel


def start(model, level, output=""):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level, options.optimized_model_filepath = level, str(output)
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def can_load(model, optimises=False):
    try:
        start(model, LEVELS.ORT_ENABLE_ALL if optimises else LEVELS.ORT_DISABLE_ALL)
    except (state.Fail, state.InvalidArgument, state.InvalidGraph, state.NotImplemented):
        return False
    return True


def optimised_operators(model, folder):
    start(model, LEVELS.ORT_ENABLE_EXTENDED, folder / "runtime.onnx")
    return {node.op_type for node in onnx.load(folder / "runtime.onnx").graph.node}
