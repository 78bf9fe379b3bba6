"""Small random models made of the motifs that the standard rules look for, and of near misses of them."""

import numpy as np
from onnx import helper

from tests.rules.generator import layers, structures, views  # noqa: F401  Importing them registers their motifs.
from tests.rules.generator.builder import MOTIFS, Builder


def random_model(seed, dtype=np.float32, motifs=MOTIFS):
    b = Builder(seed, dtype)
    if b.opset == 23 and motifs is MOTIFS and b.pick(True, False):
        x = layers.attention(b)
    else:
        x = b.input([b.pick("n", "m", 1, 2, 2, 3, 4) for _ in range(b.pick(1, 2, 2, 3, 3, 4))])
        x = b.chain(x, b.random.randint(2, 7), motifs)
    outputs = [b.declare(value) for value in {value.name: value for value in [*b.leaks, x]}.values()]
    # A few weights are only defaults, which a caller may override.
    defaults = [each for each in b.constants if each.data_type == b.element and len(each.dims) > 1]
    b.inputs += [helper.make_tensor_value_info(each.name, b.element, each.dims) for each in defaults if b.mostly(0, 1)]
    graph = helper.make_graph(b.nodes, f"seed{seed}", b.inputs, outputs, b.constants)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", b.opset)])
