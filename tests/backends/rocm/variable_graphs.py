"""Seeded random graphs on the variable sizes `n` and `m`, which are valid whatever those are, 0 and 1 included.

A size is an integer, or Python's text for it in terms of `n` and `m`.
"""

import math

import numpy as np
from onnx import helper

from tests.backends.rocm.cases import Case
from tests.backends.rocm.random_graphs import RandomGraph, resized

FIXED = [1, 2, 3, 8, 8, 12, 16, 24]
LARGEST = {"n": 9, "m": 21}


def value_of(size, sizes):
    return eval(str(size), dict(sizes))


def formula(template, *sizes):
    text = template.format(*(f"({size})" for size in sizes))
    return value_of(text, {}) if all(isinstance(size, int) for size in sizes) else text


def is_declarable(shape):
    return all(isinstance(size, int) or size in LARGEST for size in shape)


class VariableGraph(RandomGraph):
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.dtype = np.dtype(self.pick([np.float32, np.float32, np.float16]))
        self.nodes, self.constants, self.inputs = [], [], {}
        shape = [self.pick(FIXED) for _ in range(self.random.integers(3))]
        for name in self.pick(["n", "m", "nm", "nm"]):
            shape.insert(self.random.integers(len(shape) + 1), name)
        self.values = [(self.input(shape), shape)]

    def input(self, shape):
        self.inputs[name := f"x{len(self.inputs)}"] = shape
        return name

    def weight(self, shape, scale=1.0):
        return self.constant(self.random.normal(size=shape) * scale, self.dtype)

    def size(self, x, axis):
        return self.node("Shape", x, start=axis, end=axis + 1)

    def binary(self, x, shape):
        earlier = [name for name, other in self.values if other == shape]
        broadcast = [self.pick([1, size, size]) if is_declarable([size]) else 1 for size in shape]
        y = self.pick(earlier) if self.pick([0, 1]) else self.input(broadcast)
        return self.node(self.pick(["Add", "Sub", "Mul", "Max"]), x, y), shape

    def reshape(self, x, shape):
        if len(shape) < 2:
            return self.node("Unsqueeze", x, self.constant([0])), [1, *shape]
        at = self.random.integers(len(shape) - 1).item()
        sizes = [self.size(x, axis) for axis in range(len(shape))]
        target = self.node("Concat", *sizes[:at], self.node("Mul", *sizes[at : at + 2]), *sizes[at + 2 :], axis=0)
        joined = formula("{}*{}", *shape[at : at + 2])
        return self.node("Reshape", x, target, allowzero=1), [*shape[:at], joined, *shape[at + 2 :]]

    def slice(self, x, shape):
        axis = self.axis(shape)
        start, end, step = self.pick([(1, 2**63 - 1, 1), (0, -1, 1), (0, 5, 1), (-3, 2**63 - 1, 2), (-1, -(2**62), -1)])
        bounds = [self.constant([number]) for number in (start, end, axis, step)]
        return self.node("Slice", x, *bounds), resized(
            shape, axis, formula(f"len(range({{}})[{start}:{end}:{step}])", shape[axis])
        )

    def concat(self, x, shape):
        axis, size = self.axis(shape), self.pick(["n", "m", 3])
        other = resized(shape, axis, size)
        pieces = [(x, shape[axis]), (self.input(other), size) if is_declarable(other) else (x, shape[axis])]
        (a, first), (b, second) = pieces[:: self.pick([1, -1])]
        return self.node("Concat", a, b, axis=axis), resized(shape, axis, formula("{}+{}", first, second))

    def pad(self, x, shape):
        axis, other = self.axis(shape), self.axis(shape)
        before, size = self.pick([(self.constant([2]), 2), (self.size(x, other), shape[other])])
        pads = self.node("Concat", before, self.constant([1]), axis=0)
        padded = self.node("Pad", x, pads, self.constant(1.5, self.dtype), self.constant([axis]))
        return padded, resized(shape, axis, formula("{}+{}+1", shape[axis], size))

    def expand(self, x, shape):
        if len(shape) == 4:
            return self.unary(x, shape)
        axis = self.axis(shape)
        target = self.node("Concat", self.size(x, axis), self.constant([1] * len(shape)), axis=0)
        return self.node("Expand", x, target), [shape[axis], *shape]

    def positions(self, x, shape):
        count = self.node("Squeeze", self.size(x, len(shape) - 1))
        numbers = self.node("Range", self.constant(0), count, self.constant(1))
        mirrored = self.node("Gather", x, self.node("Sub", self.constant(-1), numbers), axis=-1)
        return self.node("Add", mirrored, self.node("Cos", self.node("CastLike", numbers, x))), shape

    def reduce(self, x, shape):
        axis = self.axis(shape)
        reduced = self.node("ReduceSum", self.node("Tanh", x), self.constant([axis]))
        if self.pick([0, 1]):
            return self.node("Sub", x, reduced), shape
        return reduced, resized(shape, axis, 1)

    def layer_norm(self, x, shape):
        if not isinstance(shape[-1], int) or shape[-1] == 0:
            return self.softmax(x, shape)
        return self.node("LayerNormalization", x, self.weight(shape[-1:]), epsilon=0.5), shape

    def matmul(self, x, shape):
        columns = self.pick([*FIXED, 40, "n", "m"])
        if not is_declarable(shape[-1:]):
            return self.attention(x, shape)
        right = [shape[-1], columns]
        is_fixed = all(isinstance(size, int) for size in right)
        product = self.node("MatMul", x, self.weight(right) if is_fixed else self.input(right))
        return self.node("Mul", product, self.constant(0.25, self.dtype)), [*shape[:-1], columns]

    def attention(self, x, shape):
        if len(shape) < 2:
            return self.unary(x, shape)
        other = resized(shape, len(shape) - 2, self.pick(["n", "m"]))
        keys = self.input(other) if is_declarable(other) else x
        turned = self.node("Transpose", keys, perm=[*range(len(shape) - 2), len(shape) - 1, len(shape) - 2])
        scores = self.node("Tanh", self.node("MatMul", self.node("Tanh", x), self.node("Tanh", turned)))
        return self.node("MatMul", self.node("Softmax", scores), keys), shape

    def window(self, x, shape):
        if len(shape) < 3 or not isinstance(shape[1], int) or shape[1] == 0:
            return self.matmul(x, shape)
        stride, spatial, filters = self.pick([1, 2]), len(shape) - 2, self.pick([5, 8])
        padded = self.node("Pad", x, self.constant([0] * (len(shape) + 2) + [1] * spatial))
        options = {"kernel_shape": [3] * spatial, "strides": [stride] * spatial, "pads": [1] * 2 * spatial}
        plane = [formula(f"{{}}//{stride}+1", size) for size in shape[2:]]
        if self.pick([0, 0, 1]):
            return self.node(self.pick(["MaxPool", "AveragePool"]), padded, **options), [*shape[:2], *plane]
        weights = self.weight([filters, shape[1], *options["kernel_shape"]], 0.3 / math.sqrt(shape[1]))
        return self.node("Conv", padded, weights, **options), [shape[0], filters, *plane]

    def grow(self):
        steps = [self.unary, self.binary, self.transpose, self.transpose, self.reshape, self.slice, self.concat]
        steps += [self.concat, self.pad, self.expand, self.positions, self.reduce, self.softmax, self.layer_norm]
        steps += [self.matmul, self.matmul, self.attention, self.window]
        x, shape = self.pick([*self.values[-2:], self.values[-1], self.values[-1]])
        is_small = math.prod(value_of(size, LARGEST) for size in shape) <= 8000
        self.values.append((self.pick(steps) if is_small else self.reduce)(x, shape))


def variable_cases(seed, all_sizes, steps=6):
    """One model, with inputs for each of the sizes."""
    graph = VariableGraph(seed)
    for _ in range(steps):
        graph.grow()
    element = helper.np_dtype_to_tensor_dtype(graph.dtype)
    results = [graph.node("Identity", name) for name, _ in (graph.values[-1], graph.pick(graph.values))]
    inputs = [helper.make_tensor_value_info(name, element, shape) for name, shape in graph.inputs.items()]
    outputs = [helper.make_tensor_value_info(name, element, None) for name in results]
    body = helper.make_graph(graph.nodes, "random", inputs, outputs, graph.constants)
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)

    def arrays(sizes):
        shapes = ([value_of(size, sizes) for size in shape] for shape in graph.inputs.values())
        return [graph.random.normal(size=shape).astype(graph.dtype) for shape in shapes]

    return [Case(f"seed_{seed}", model, arrays(sizes)) for sizes in all_sizes]
