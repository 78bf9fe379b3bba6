"""Times a placement, a partition, a fact and a recursive pattern on one long graph.

usage: python -m bench.whole_graph PROGRAM SIZE REPEATS
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import onnx
from onnx import TensorProto, helper

from bench.process import run

ROOT = Path(__file__).parent.parent
ASKING = """use onnx;
fact depth(v: value) -> int { $_(x, _..., ..) => depth(x) + 1; _ => 0; }
pattern chain(x) = {Add | Sigmoid | Tanh}(chain(x), _...) | x;
exact rule ask_a_fact { $_(x, _..., ..) where depth(x) < 0 => x; }
exact rule follow_a_chain { $_(chain(x), _..., ..) where x.rank > 2 => x; }
"""


def transposed_mix(size: int) -> onnx.ModelProto:
    """A chain with joins to its recent past. Nine in ten of its inputs and outputs come and go through a Transpose."""
    pick = random.Random(0)
    model = helper.make_model(helper.make_graph([], "g", [], []), opset_imports=[helper.make_opsetid("", 21)])
    graph = model.graph

    def add(kind: str, *inputs: str) -> str:
        return str(graph.node.add(op_type=kind, input=inputs, output=[f"v{len(graph.node)}"]).output[0])

    def source() -> str:
        name, is_turned = f"x{len(graph.input)}", pick.random() < 0.9
        graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [3, 2] if is_turned else [2, 3]))
        return add("Transpose", name) if is_turned else name

    values = [source()]
    for at in range(1, size + 1):
        if at % 2 == 1:
            values.append(add(pick.choice(["Sigmoid", "Tanh"]), values[-1]))
        else:
            values.append(add("Add", values[-1], source() if at % 100 == 50 else pick.choice(values[-50:])))
        if at % 100 == 0:
            result = add("Transpose", values[-1]) if pick.random() < 0.9 else values[-1]
            graph.output.append(helper.make_tensor_value_info(result, TensorProto.FLOAT, [None, None]))
    return model


def main(program: str, size: str, repeats: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        model, asking, report = (Path(name, file) for file in ("model.onnx", "asking.rules", "report.json"))
        onnx.save(transposed_mix(int(size)), model)
        asking.write_text(ASKING)
        works: dict[str, list[str | Path]] = {
            "placement": ["place_transposes"],
            "partition, interpreted": [ROOT / "examples/migraphx/fuse_pointwise.rules"],
            "fact, interpreted": [asking, "--disable", "follow_a_chain"],
            "recursive pattern, interpreted": [asking, "--disable", "ask_a_fact"],
        }
        for label, options in works.items():
            times = []
            for _ in range(int(repeats)):
                run(program, "opt", model, "-o", Path(name, "out.onnx"), "--report", report, "--rules", *options)
                times.append(json.loads(report.read_text())["seconds"]["rewrite"])
            print(f"{label:<32}{min(times):>8.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
