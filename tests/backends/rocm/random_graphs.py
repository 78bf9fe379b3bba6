"""Seeded random graphs whose operators fuse in every way, on sizes that are odd, unit, empty or whole vectors."""

import math

import numpy as np
from onnx import helper, numpy_helper

from tests.backends.rocm.cases import Case

SIZES = [1, 1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 24, 33, 64, 70, 136]
MOST_ELEMENTS = 12000


class RandomGraph:
    """Each step is a method that adds operators to one value, and returns the result with its shape."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.dtype = np.dtype(self.pick([np.float32, np.float32, np.float16, np.float64]))
        self.nodes, self.constants, self.inputs = [], [], {}
        shape = [self.pick(SIZES) for _ in range(self.random.integers(1, 5))]
        while math.prod(shape) > MOST_ELEMENTS:
            shape[int(np.argmax(shape))] = 3
        if seed % 12 == 0:
            shape[self.axis(shape)] = 0
        self.values = [(self.input(shape), shape)]

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def axis(self, shape):
        return self.pick([len(shape) - 1, *range(len(shape))])

    def input(self, shape):
        name = f"x{len(self.inputs)}"
        self.inputs[name] = self.random.normal(size=shape).astype(self.dtype)
        return name

    def constant(self, values, dtype=np.int64):
        self.constants.append(numpy_helper.from_array(np.array(values, dtype), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, kind, *inputs, **attributes):
        self.nodes.append(helper.make_node(kind, inputs, [f"v{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def unary(self, x, shape):
        return self.node(self.pick(["Abs", "Neg", "Relu", "Sigmoid", "Tanh", "Softsign", "Gelu"]), x), shape

    def binary(self, x, shape):
        earlier = [name for name, other in self.values if other == shape]
        broadcast = [self.pick([1, size, size]) for size in shape][self.random.integers(len(shape) + 1) :]
        y = self.pick(earlier) if self.pick([0, 1]) else self.input(broadcast)
        return self.node(self.pick(["Add", "Sub", "Mul", "Max"]), x, y), shape

    def transpose(self, x, shape):
        order = self.random.permutation(len(shape)).tolist()
        return self.node("Transpose", x, perm=order), [shape[axis] for axis in order]

    def reshape(self, x, shape):
        rest, result = math.prod(shape), []
        for _ in range(self.random.integers(3)):
            result.append(self.pick([size for size in SIZES if rest % size == 0]))
            rest //= result[-1]
        return self.node("Reshape", x, self.constant([*result, rest]), allowzero=1), [*result, rest]

    def slice(self, x, shape):
        axis, step = self.axis(shape), self.pick([1, 1, 2, 3, -1, -2])
        start, end = (self.pick([0, 1, shape[axis] // 2]), 999999) if step > 0 else (-1, -999999)
        size = len(range(shape[axis])[start:end:step])
        bounds = [self.constant([number]) for number in (start, end, axis, step)]
        return self.node("Slice", x, *bounds), resized(shape, axis, size)

    def concat(self, x, shape):
        axis, size = self.axis(shape), self.pick([0, 1, 3, 8])
        pieces = [x, self.input(resized(shape, axis, size)), x]
        return self.node("Concat", *pieces, axis=axis), resized(shape, axis, 2 * shape[axis] + size)

    def pad(self, x, shape):
        axis, before, after = self.axis(shape), self.pick([0, 1, 8]), self.pick([0, 2, 8])
        mode = self.pick(["constant", "edge", "reflect", "wrap"]) if shape[axis] > 8 else "constant"
        inputs = self.constant([before, after]), self.constant(1.5, self.dtype), self.constant([axis])
        return self.node("Pad", x, *inputs, mode=mode), resized(shape, axis, shape[axis] + before + after)

    def expand(self, x, shape):
        result = [self.pick([1, 2]), *(self.pick([1, 4, 5]) if size == 1 else size for size in shape)][-4:]
        return self.node("Expand", x, self.constant(result)), result

    def gather(self, x, shape):
        axis = self.axis(shape)
        indices = self.random.integers(-shape[axis], shape[axis], self.pick([1, 4, 9])) if shape[axis] else []
        return self.node("Gather", x, self.constant(indices), axis=axis), resized(shape, axis, len(indices))

    def reduce(self, x, shape):
        axes = sorted({self.axis(shape), self.axis(shape)})
        kind = self.pick(["ReduceMean", "ReduceMax", "ReduceL2"]) if all(shape) else "ReduceSum"
        reduced = self.node(kind, x, self.constant(axes))
        if self.pick([0, 1]):
            return self.node("Sub", x, reduced), shape
        return reduced, [1 if axis in axes else size for axis, size in enumerate(shape)]

    def softmax(self, x, shape):
        return self.node(self.pick(["Softmax", "LogSoftmax"]), x, axis=self.axis(shape)), shape

    def layer_norm(self, x, shape):
        if not all(shape):
            return x, shape
        return self.node("LayerNormalization", x, self.input(shape[-1:]), self.input(shape[-1:]), epsilon=0.5), shape

    def matmul(self, x, shape):
        columns = self.pick(SIZES)
        right = self.input([*self.pick([[], shape[:-2], shape[-3:-2]]), shape[-1], columns])
        scale = self.constant(1 / math.sqrt(shape[-1] + 1), self.dtype)
        return self.node("Mul", self.node("MatMul", x, right), scale), [*shape[:-1], columns]

    def window(self, x, shape):
        if len(shape) < 3 or not all(shape):
            return self.matmul(x, shape)
        size, stride, spatial = self.pick([1, 3]), self.pick([1, 2]), len(shape) - 2
        options = {"kernel_shape": [size] * spatial, "strides": [stride] * spatial, "pads": [size // 2] * 2 * spatial}
        plane = [(extent - 1) // stride + 1 for extent in shape[2:]]
        if self.pick([0, 0, 1]):
            return self.node(self.pick(["MaxPool", "AveragePool"]), x, **options), [*shape[:2], *plane]
        groups = self.pick([1, 1, math.gcd(shape[1], 2), shape[1]])
        filters = groups * self.pick([1, 5, 8])
        weights = self.random.normal(size=[filters, shape[1] // groups, *options["kernel_shape"]])
        scaled = self.constant(weights / math.sqrt(weights[0].size), self.dtype)
        return self.node("Conv", x, scaled, self.input([filters]), group=groups, **options), [shape[0], filters, *plane]

    def grow(self):
        steps = [self.unary, self.binary, self.binary, self.transpose, self.transpose, self.reshape, self.slice]
        steps += [self.concat, self.pad, self.expand, self.gather, self.reduce, self.reduce, self.softmax]
        steps += [self.layer_norm, self.matmul, self.window]
        x, shape = self.pick([*self.values[-2:], self.values[-1], self.values[-1]])
        self.values.append((self.pick(steps) if math.prod(shape) <= MOST_ELEMENTS else self.reduce)(x, shape))


def resized(shape, axis, size):
    return [*shape[:axis], size, *shape[axis + 1 :]]


def random_case(seed, steps=8):
    graph = RandomGraph(seed)
    for _ in range(steps):
        graph.grow()
    element = helper.np_dtype_to_tensor_dtype(graph.dtype)
    results = [(graph.node("Identity", name), shape) for name, shape in (graph.values[-1], graph.pick(graph.values))]
    inputs = [helper.make_tensor_value_info(name, element, array.shape) for name, array in graph.inputs.items()]
    outputs = [helper.make_tensor_value_info(name, element, shape) for name, shape in results]
    body = helper.make_graph(graph.nodes, "random", inputs, outputs, graph.constants)
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    return Case(f"seed_{seed}", model, list(graph.inputs.values()))
