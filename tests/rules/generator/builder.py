"""Builds a random ONNX model, an operator at a time, in whatever form its opset has."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from onnx import helper, numpy_helper

END = 2**63 - 1
# The opset from which an attribute is an input.
BECAME_INPUTS = {"Slice": 10, "Clip": 11, "Pad": 11, "Squeeze": 13, "Unsqueeze": 13, "Split": 13, "ReduceSum": 13}
BECAME_INPUTS |= {"ReduceMean": 18, "ReduceMax": 18}
MOTIFS: list[Callable[..., "Value | None"]] = []


@dataclass
class Value:
    name: str
    shape: list[int | str | None]  # None is a size that is some other function of the symbols.

    @property
    def rank(self):
        return len(self.shape)

    def fixed_axes(self):
        return [axis for axis, size in enumerate(self.shape) if isinstance(size, int)]


class Builder:
    def __init__(self, seed, dtype):
        self.dtype = np.dtype(dtype)
        self.element = helper.np_dtype_to_tensor_dtype(self.dtype)
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.opset = self.pick(9, 10, 11, 12, 13, 14, 17, 18, 20, 21, 23, 23)
        self.nodes, self.constants, self.inputs, self.leaks = [], [], [], []
        self.visible = []  # Earlier values that are in scope.
        self.depth = 0
        self.serial = itertools.count()

    def pick(self, *options):
        return self.random.choice(options)

    def mostly(self, usual, *others):
        return usual if self.random.random() < 0.85 else self.pick(*others)

    def input(self, shape):
        self.inputs.append(helper.make_tensor_value_info(f"x{len(self.inputs)}", self.element, shape))
        return Value(self.inputs[-1].name, list(shape))

    def name(self, item):
        """Of a value, or of a new constant."""
        if isinstance(item, Value | str):
            return getattr(item, "name", item)
        array = np.asarray(item)
        array = array.astype(self.dtype) if array.dtype == np.float64 else array
        tensor = numpy_helper.from_array(array, f"c{next(self.serial)}")
        if self.random.random() < 0.2:
            self.nodes.append(helper.make_node("Constant", [], [tensor.name], value=tensor))
        else:
            self.constants.append(tensor)
        return tensor.name

    def weights(self, *shape):
        return self.numbers.normal(size=shape)

    def op(self, kind, *inputs, outputs=1, **attributes):
        if self.opset >= BECAME_INPUTS.get(kind, END):
            inputs += tuple(attributes.pop(key) for key in list(attributes) if key not in ("keepdims", "axis", "mode"))
        names = [f"v{next(self.serial)}" for _ in range(outputs)]
        self.nodes.append(helper.make_node(kind, [self.name(item) for item in inputs], names, **attributes))
        return names[0] if outputs == 1 else names

    def either_order(self, kind, *inputs):
        return self.op(kind, *self.random.sample(inputs, 2))

    def axis(self, x, axis):
        """Counted from either end, where the opset allows it."""
        return self.pick(axis, axis - x.rank) if self.opset >= 11 else axis

    def sizes(self, x, entries):
        """A computed shape. An entry is a number, or `(axis,)` for that size of `x`."""
        parts = [
            self.op("Unsqueeze", self.op("Gather", self.op("Shape", x), entry[0]), axes=[0])
            if isinstance(entry, tuple)
            else [entry]
            for entry in entries
        ]
        return self.op("Concat", *parts, axis=0)

    def cast(self, x, dtype):
        return self.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def declare(self, x):
        return helper.make_tensor_value_info(x.name, self.element, [None] * x.rank)

    def chain(self, x, length, motifs=MOTIFS):
        """Motifs one after another, often the same one twice."""
        step = self.pick(*motifs)
        for _ in range(length):
            step = self.pick(step, self.pick(*motifs), self.pick(*motifs))
            if self.depth == 0 and self.random.random() < 0.1:
                self.leaks.append(x)
            self.visible.append(x)
            x = step(self, x) or x
        return x

    def subgraph(self, inputs, build):
        """`build` returns the declared outputs."""
        outer = self.nodes, self.visible
        self.nodes, self.visible, self.depth = [], list(self.visible), self.depth + 1
        outputs = build()
        graph = helper.make_graph(self.nodes, f"g{next(self.serial)}", inputs, outputs)
        (self.nodes, self.visible), self.depth = outer, self.depth - 1
        return graph

    def replayer(self, build):
        """A function that makes the same choices each time that it calls `build`, perhaps with other weights."""
        seed = self.random.random()

        def replay():
            outer = self.random, self.numbers
            self.random, self.numbers = random.Random(seed), np.random.default_rng(self.pick(0, 0, 1))
            result = build()
            self.random, self.numbers = outer
            return result

        return replay

    def broadcastable(self, x):
        """A constant that varies along at most one axis."""
        shape = [1] * x.rank
        if x.fixed_axes() and self.pick(True, True, False):
            axis = self.pick(*x.fixed_axes())
            shape[axis] = x.shape[axis]
        while shape and shape[0] == 1 and self.pick(True, True, False):
            shape.pop(0)
        return self.weights(*shape)


def motif(function):
    """A function from a value to another, or to None if it does not apply."""
    MOTIFS.append(function)
    return function
