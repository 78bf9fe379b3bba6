"""Writes a model that is nearly all weights, about as large as BERT-base, to the file that is named.

With `transposed` after that, each weight is behind a Transpose, as exporters leave it.
"""

import sys

import numpy as np
import onnx
from onnx import helper, numpy_helper

WIDTH = 768
LAYERS = 185


def main() -> None:
    first, last = (helper.make_tensor_value_info(f"t{at}", onnx.TensorProto.FLOAT, ["n", WIDTH]) for at in (0, LAYERS))
    nodes = []
    for at in range(LAYERS):
        if sys.argv[2] == "transposed":
            nodes.append(helper.make_node("Transpose", [f"w{at}"], [f"u{at}"]))
        weight = f"u{at}" if sys.argv[2] == "transposed" else f"w{at}"
        nodes.append(helper.make_node("MatMul", [f"t{at}", weight], [f"s{at}"]))
        nodes.append(helper.make_node("Tanh", [f"s{at}"], [f"t{at + 1}"]))
    model = helper.make_model(
        helper.make_graph(nodes, "weights", [first], [last]), ir_version=9, opset_imports=[helper.make_opsetid("", 18)]
    )
    random = np.random.default_rng(0)
    for at in range(LAYERS):
        model.graph.initializer.append(numpy_helper.from_array(random.random((WIDTH, WIDTH), np.float32), f"w{at}"))
    onnx.save(model, sys.argv[1])


if __name__ == "__main__":
    main()
