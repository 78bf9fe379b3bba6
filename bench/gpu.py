"""Times `regraft run` on a GPU beside PyTorch, eager and compiled, and checks that they compute the same.

It needs a Python with PyTorch for the GPU, torchvision, transformers and onnxscript. Every time is the median of graph
replays. The exit status is 1 if a result differs.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from bench.gpu_workloads import FP8, WORKLOADS, Workload

ROW = "{:<19}{:>11}{:>10}{:>13}{:>13}{:>9}{:>11}{:>13}"
TOLERANCE = 1e-2


def make(name: str) -> Workload:
    torch.manual_seed(0)
    return WORKLOADS[name]()


def export(root: Path, name: str) -> None:
    folder = root / name
    folder.mkdir()
    workload = make(name)
    workload.save(folder / "model.onnx")
    for at, tensor in enumerate(workload.inputs):
        fp8 = onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.FLOAT8E4M3FN)
        array = tensor.view(torch.uint8).numpy().view(fp8) if tensor.dtype == FP8 else tensor.numpy()
        onnx.save_tensor(numpy_helper.from_array(array), folder / f"input_{at}.pb")


def microseconds(work: Callable[[], object]) -> float:
    with torch.cuda.stream(torch.cuda.Stream()):
        work()
        work()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(31)]
    for before, after in events:
        before.record()
        graph.replay()
        after.record()
        torch.cuda.synchronize()
    return 1e3 * float(statistics.median(before.elapsed_time(after) for before, after in events))


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return time.perf_counter() - began


def architecture() -> str:
    properties = torch.cuda.get_device_properties(0)
    return str(properties.gcnArchName) if torch.version.hip else f"sm_{properties.major}{properties.minor}"


def measure(options: argparse.Namespace, folder: Path) -> bool:
    def regraft(*arguments: str | Path) -> str:
        empty_cache = os.environ | {"REGRAFT_CACHE": str(folder / "cache")}
        return subprocess.check_output([options.regraft, *arguments], env=empty_cache, text=True)

    workload = make(folder.name)
    compiled, outputs = folder / "compiled", folder / "outputs"
    choices = ["--arch", architecture(), *workload.options, *(["--tune"] if options.tune else [])]
    cold = seconds(lambda: regraft("compile", folder / "model.onnx", *choices, "-o", compiled))
    report = regraft("run", compiled, "--inputs", folder, "--outputs", outputs, "--bench")
    latency = float(re.findall(r"latency: ([\d.]+) us", report)[0])
    result = torch.from_numpy(
        numpy_helper.to_array(onnx.load_tensor(outputs / "output_0.pb")).astype(np.float32)
    ).cuda()

    function = workload.function.cuda() if isinstance(workload.function, torch.nn.Module) else workload.function
    inputs = [tensor.cuda() for tensor in workload.inputs]
    expected = function(*inputs)
    error = float((result - expected.float()).norm() / expected.float().norm())
    rate = f"{sum(tensor.nbytes for tensor in [*inputs, expected]) / latency / 1e6:.2f} TB/s" if workload.text else ""
    if workload.operations:
        rate = f"{workload.operations / latency / 1e6:.0f} TFLOP/s"
    eager = f"{microseconds(partial(function, *inputs)):.0f}"
    peer, peer_cold = "", ""
    if not options.eager_only and not workload.operations and not workload.variable:
        fused = partial(torch.compile(function, dynamic=False), *inputs)
        peer_cold, peer = f"{seconds(fused):.1f}", f"{microseconds(fused):.0f}"
    print(
        ROW.format(folder.name, f"{latency:.0f}", eager, peer, rate, f"{error:.0e}", f"{cold:.2f}", peer_cold),
        flush=True,
    )
    if options.kernels:
        print(report)
    return error < TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(WORKLOADS), help=f"of {', '.join(WORKLOADS)}")
    parser.add_argument("--regraft", default=Path(__file__).parent.parent / "build/bin/regraft")
    parser.add_argument("--eager-only", action="store_true", help="leave out torch.compile, which takes minutes")
    parser.add_argument("--tune", action="store_true", help="compile with --tune")
    parser.add_argument("--kernels", action="store_true", help="print the time of each of regraft's kernels")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root, torch.no_grad():
        os.environ |= {"TORCHINDUCTOR_CACHE_DIR": f"{root}/inductor", "TRITON_CACHE_DIR": f"{root}/triton"}
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
            list(pool.map(partial(export, Path(root)), options.names))
        source = torch.randn(1 << 26, device="cuda")
        copy = microseconds(partial(torch.empty_like(source).copy_, source))
        copy_rate = 2 * source.nbytes / copy / 1e6
        print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, copy {copy_rate:.2f} TB/s")
        print(ROW.format("", "regraft us", "eager us", "compiled us", "rate", "error", "compile s", "PyTorch's s"))
        agreements = [measure(options, Path(root) / name) for name in options.names]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
