"""Times the Python package in one process: each entry point, and a folder of models beside ONNX Runtime's optimiser.

usage: python -m bench.python SIZE REPEATS [FOLDER]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import regraft

from bench.process import run

ROOT = Path(__file__).parent.parent
EXTERN = "use onnx; extern fn no(y: operator) -> bool; exact rule ask { y @ $_op(x, _..., ..) where no(y) => x; }"


def best(work: Callable[[], object], repeats: int) -> float:
    """In milliseconds."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return 1e3 * min(times)


def optimise_with_runtime(source: Path, target: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.disable_prepacking", "1")
    onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def measure_models(models: Path, repeats: int, target: Path) -> None:
    def measure(model: Path) -> tuple[float, float]:
        ours = best(lambda: regraft.optimize(model, output=target), repeats)
        theirs = best(lambda: optimise_with_runtime(model, target), repeats)
        print(f"{model.stem:<28}{ours:>12.2f}{theirs:>12.2f}{theirs / ours:>8.1f}x", flush=True)
        return ours, theirs

    print(f"\n{'file to file, ms':<28}{'regraft':>12}{'ORT basic':>12}")
    ours, theirs = zip(*map(measure, sorted(models.glob("*.onnx"))), strict=True)
    mean = statistics.geometric_mean(theirs) / statistics.geometric_mean(ours)
    print(f"{'all':<28}{sum(ours):>12.2f}{sum(theirs):>12.2f}{sum(theirs) / sum(ours):>8.1f}x")
    print(f"geometric mean: {mean:.1f}x")


def build(operators: int) -> regraft.Graph:
    graph = regraft.Graph()
    x = value = graph.input("x", "f32", ["n"])
    for _ in range(operators):
        value = graph.add("Sub", value, x)
    graph.set_outputs(y=value)
    return graph


def entry_points(model: Path) -> dict[str, Callable[[], object]]:
    data = model.read_bytes()
    proto = onnx.load_from_string(data)
    graph = regraft.load(model)
    count = len(graph.operators)
    asking = regraft.Rules(EXTERN, externs={"no": lambda _: False})
    return {
        "optimize, path to path": lambda: regraft.optimize(model, output=model.with_suffix(".out")),
        "optimize, bytes": lambda: regraft.optimize(data),
        "optimize, ModelProto": lambda: regraft.optimize(proto),
        "  protobuf's share": lambda: onnx.load_from_string(proto.SerializeToString()),
        "load": lambda: regraft.load(model),
        "to_bytes": graph.to_bytes,
        "load, rewrite": lambda: regraft.load(model).rewrite(),
        "  with a listener": lambda: regraft.load(model).rewrite(listener=lambda _: None),
        "extern fn at each operator": lambda: graph.rewrite(asking),
        "explain": lambda: regraft.explain(model, "merge_duplicates"),
        "str": lambda: str(graph),
        "read each operator": lambda: sum(len((op.kind, op.inputs, op.attributes)) for op in graph.operators),
        "build as many": lambda: build(count),
    }


def measure_entry_points(size: int, repeats: int, folder: Path) -> None:
    for stem, count in ("small", 400), ("large", size):
        run(sys.executable, "-m", "bench.workloads", "dag", str(count), folder / stem)
    run(sys.executable, "-m", "bench.weights", folder / "weights.onnx", "plain")
    columns = [entry_points(folder / f"{stem}.onnx") for stem in ("small", "large", "weights")]
    print(f"{'ms':<28}{'400 operators':>16}{f'{size} operators':>20}{'436 MB':>12}")
    for name in columns[0]:
        small, large, weights = (best(column[name], repeats) for column in columns)
        print(f"{name:<28}{small:>16.3f}{large:>20.1f}{weights:>12.1f}", flush=True)


def measure_rules_and_arrays(repeats: int) -> None:
    casts = ROOT / "rules/casts.rules"
    works: dict[str, Callable[[], object]] = {
        "Rules()": regraft.Rules,
        "Rules(one rule)": lambda: regraft.Rules(EXTERN),
        "test(casts.rules)": lambda: regraft.test(casts),
        "verify(casts.rules)": lambda: regraft.verify(casts, effort=0.1, z3=None),
    }
    graph = build(1)
    for count in 16, 1 << 22:
        inputs = {"x": np.ones(count, np.float32)}
        works[f"evaluate, {count} floats"] = partial(graph.evaluate, inputs)
        works[f"Session.run, {count} floats"] = partial(regraft.Session(graph, inputs, device="host").run, inputs)
    print(f"\n{'import':<28}{best(lambda: run(sys.executable, '-c', 'import regraft'), repeats):>16.3f}")
    print(f"{'  Python alone':<28}{best(lambda: run(sys.executable, '-c', ''), repeats):>16.3f}")
    for name, work in works.items():
        print(f"{name:<28}{best(work, repeats):>16.3f}", flush=True)


def main(size: str, repeats: str, models: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        if models:
            measure_models(Path(models), int(repeats), Path(folder, "out.onnx"))
        else:
            measure_entry_points(int(size), int(repeats), Path(folder))
            measure_rules_and_arrays(int(repeats))


if __name__ == "__main__":
    main(*sys.argv[1:])
