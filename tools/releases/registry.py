"""Prints, as JSON, the CPU kernels of the installed ONNX Runtime and the newest opset that it loads."""

import json

import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as state


def loads(opset: int) -> bool:
    text = f'<ir_version: 8, opset_import: ["" : {opset}]> g (float[1] x) => (float[1] y) {{ y = Relu(x) }}'
    try:
        onnxruntime.InferenceSession(onnx.parser.parse_model(text).SerializeToString())
    except (state.Fail, state.InvalidArgument):
        return False
    return True


def main() -> None:
    onnxruntime.set_default_logger_severity(4)
    kernels = [
        {"operator": kernel.op_name, "versions": kernel.version_range, "types": kernel.type_constraints}
        for kernel in state.get_all_opkernel_def()
        if kernel.provider == "CPUExecutionProvider" and not kernel.domain
    ]
    newest = next(opset for opset in range(onnx.defs.onnx_opset_version(), 0, -1) if loads(opset))
    print(json.dumps({"release": onnxruntime.__version__, "newest_opset": newest, "kernels": kernels}))


if __name__ == "__main__":
    main()
