"""Small random models made of the motifs that the standard rules look for, and of near misses of them."""

import math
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
        self.opset = self.pick(9, 11, 12, 13, 14, 17, 18, 20, 23, 23)
        self.nodes, self.constants, self.inputs, self.leaks = [], [], [], []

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
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, *shape):
        return self.numbers.normal(size=shape)

    def op(self, kind, *inputs, outputs=1, **attributes):
        if self.opset >= BECAME_INPUTS.get(kind, END):
            inputs += tuple(attributes.pop(key) for key in list(attributes) if key not in ("keepdims", "axis", "mode"))
        names = [f"v{len(self.nodes)}_{at}" for at in range(outputs)]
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


@motif
def unary(b, x):
    return Value(b.op(b.pick("Neg", "Abs", "Relu", "Identity", "Dropout", "Tanh", "Sigmoid"), x), x.shape)


@motif
def arithmetic(b, x):
    kind = b.pick("Add", "Sub", "Mul", "Mul", "Div", "Min", "Max")
    constant = b.broadcastable(x)
    constant = b.pick(constant, constant, np.ones_like(constant), 0.5 if kind == "Div" else 0.0)
    return Value(b.op(kind, x, constant) if kind == "Div" else b.either_order(kind, x, constant), x.shape)


@motif
def clip(b, x):
    return Value(b.op("Clip", x, min=b.pick(-1.0, 0.0, 0.5), max=b.pick(0.5, 1.0, 6.0)), x.shape)


@motif
def choice(b, x):
    condition = b.pick(b.op("Not", b.op("Less", x, 0.123)), True, False)
    return Value(b.op("Where", condition, x, b.op("Neg", x)), x.shape)


@motif
def transpose(b, x):
    order = b.random.sample(range(x.rank), x.rank)
    return Value(b.op("Transpose", x, perm=order), [x.shape[axis] for axis in order])


@motif
def between_transposes(b, x):
    x = transpose(b, x)
    for _ in range(b.pick(0, 1, 2, 3)):
        x = b.pick(unary, arithmetic)(b, x)
    return transpose(b, x)


@motif
def unsqueeze(b, x):
    axis = b.random.randint(0, x.rank)
    y = Value("", [*x.shape[:axis], 1, *x.shape[axis:]])
    return Value(b.op("Unsqueeze", x, axes=[b.axis(y, axis)]), y.shape) if x.rank < 5 else None


@motif
def squeeze(b, x):
    if 1 not in x.shape or x.rank == 1:
        return None
    axis = b.pick(*[axis for axis, size in enumerate(x.shape) if size == 1])
    return Value(b.op("Squeeze", x, axes=[b.axis(x, axis)]), x.shape[:axis] + x.shape[axis + 1 :])


@motif
def reshape(b, x):
    """Joins a run of axes, or reorders the sizes."""
    if b.pick(True, False, False):
        order = b.random.sample(range(x.rank), x.rank)
        return Value(b.op("Reshape", x, b.sizes(x, [(axis,) for axis in order])), [x.shape[axis] for axis in order])
    start = b.random.randrange(x.rank)
    end = b.random.randint(start + 1, x.rank)
    run = x.shape[start:end]
    joined = math.prod(run) if all(isinstance(size, int) for size in run) else None
    entries = [b.pick(0, (axis,)) for axis in range(start)] + [b.pick(-1, joined or -1)]
    entries += [(axis,) for axis in range(end, x.rank)]
    return Value(b.op("Reshape", x, b.sizes(x, entries)), [*x.shape[:start], joined, *x.shape[end:]])


@motif
def expand(b, x):
    small = b.op("Expand", b.broadcastable(x), b.op("Shape", x))
    return Value(b.either_order(b.pick("Add", "Sub"), small, b.op("Tile", x, [1] * x.rank)), x.shape)


def resized(x, axis, size):
    return [*x.shape[:axis], size, *x.shape[axis + 1 :]]


@motif
def slice_(b, x):
    axis = b.random.randrange(x.rank)
    start, end = b.pick(0, 0, 1, -1, -2, -END), b.pick(1, 2, -1, 4, END, END)
    steps = {"steps": [b.mostly(1, 2, -1)]} if b.opset >= 10 else {}
    if steps.get("steps") == [-1]:
        start, end = -1, -END
    size = x.shape[axis]
    kept = len(range(size if isinstance(size, int) else 1)[start : end : steps.get("steps", [1])[0]])
    if kept == 0:
        return None
    name = b.op("Slice", x, starts=[start], ends=[end], axes=[b.axis(x, axis)], **steps)
    return Value(name, resized(x, axis, kept if isinstance(size, int) else None))


@motif
def rejoin(b, x):
    axes = [axis for axis in x.fixed_axes() if x.shape[axis] > 1]
    if not axes:
        return None
    axis = b.pick(*axes)
    size = x.shape[axis]
    seam = b.random.randrange(1, size)
    if b.opset >= 11 and b.pick(True, False):
        sequence = b.op("SplitToSequence", x, [seam, size - seam], axis=axis)
        parts = [b.op("SequenceAt", sequence, at) for at in (0, -1)]
    elif b.pick(True, False):
        parts = b.op("Split", x, split=[seam, size - seam], axis=b.axis(x, axis), outputs=2)
    else:
        parts = [b.op("Slice", x, starts=[start], ends=[end], axes=[axis]) for start, end in ((0, seam), (seam, END))]
    parts = b.pick(parts, parts[::-1])
    if b.opset >= 11 and b.pick(True, False):
        return Value(b.op("ConcatFromSequence", b.op("SequenceConstruct", *parts), axis=axis), x.shape)
    return Value(b.op("Concat", *parts, axis=b.axis(x, axis)), x.shape)


@motif
def concat(b, x):
    axis = b.random.randrange(x.rank)
    size = 2 * x.shape[axis] if axis in x.fixed_axes() else None
    return Value(b.op("Concat", x, b.op("Neg", x), axis=b.axis(x, axis)), resized(x, axis, size))


@motif
def gather(b, x):
    if not x.fixed_axes():
        return None
    axis = b.pick(*x.fixed_axes())
    positions = list(range(x.shape[axis]))
    positions = b.pick(positions, positions[::-1], positions[-1:])
    return Value(b.op("Gather", x, positions, axis=b.axis(x, axis)), resized(x, axis, len(positions)))


@motif
def reduce(b, x):
    axis = b.random.randrange(x.rank)
    keeps = b.pick(0, 1) if x.rank > 1 else 1
    name = b.op(b.pick("ReduceSum", "ReduceMean", "ReduceMax"), x, axes=[b.axis(x, axis)], keepdims=keeps)
    y = Value(name, resized(x, axis, 1) if keeps else x.shape[:axis] + x.shape[axis + 1 :])
    return b.pick(squeeze if keeps else unsqueeze, unary)(b, y)


@motif
def batch_norm(b, x):
    if 1 not in x.fixed_axes():
        return None
    gain, offset, mean, root = b.weights(4, x.shape[1])
    return Value(b.op("BatchNormalization", x, gain, offset, mean, root**2 + 0.1, epsilon=0.01), x.shape)


@motif
def window(b, x):
    if x.rank not in (3, 4) or 1 not in x.fixed_axes():
        return None
    spatial, channels = x.rank - 2, x.shape[1]
    pads = [size for _ in range(2) for size in [0, 0, *[b.pick(1, 1, 2) for _ in range(spatial)]]]
    source = b.op(
        "Pad", b.pick(x, b.op("Relu", x)), pads=pads, value=b.mostly(0.0, 1.0), mode=b.mostly("constant", "edge")
    )
    kind = b.pick("Conv", "Conv", "ConvTranspose", "AveragePool", "MaxPool")
    attributes = {"kernel_shape": [3] * spatial, "strides": [b.pick(1, 2)] * spatial}
    attributes |= b.pick({}, {"pads": [1, 0] * spatial}, {"auto_pad": b.pick("VALID", "SAME_UPPER")})
    if "Pool" in kind:
        attributes |= {"count_include_pad": b.pick(0, 1)} if kind == "AveragePool" else {}
        return Value(b.op(kind, source, **attributes), x.shape[:2] + [None] * spatial)
    groups = b.pick(1, channels)
    leading = (2 * groups, channels // groups) if kind == "Conv" else (channels, 2)
    parameters = [b.weights(*leading, *[3] * spatial), b.weights(2 * groups)][: b.pick(1, 2)]
    y = Value(b.op(kind, source, *parameters, group=groups, **attributes), [x.shape[0], 2 * groups] + [None] * spatial)
    return b.pick(batch_norm, arithmetic)(b, y)


@motif
def linear(b, x):
    if x.rank - 1 not in x.fixed_axes():
        return None
    depth, width = x.shape[-1], b.pick(1, 2, 4)

    def layer():
        if x.rank == 2 and b.pick(True, False):
            return b.op("Gemm", x, b.weights(width, depth), b.weights(b.pick(1, width)), alpha=0.5, beta=2.0, transB=1)
        product = b.op("MatMul", x, b.weights(depth, width))
        return b.mostly(b.either_order("Add", product, b.weights(width)), product)

    y = Value(b.op("Sum", *[layer() for _ in range(b.pick(1, 1, 3))]), [*x.shape[:-1], width])
    return b.pick(batch_norm, arithmetic, arithmetic)(b, y)


@motif
def gelu(b, x):
    if b.pick(True, False):
        curve = b.op("Erf", b.op("Div", x, b.mostly(math.sqrt(2), 1.5)))
    else:
        inner = b.either_order("Add", x, b.either_order("Mul", b.op("Pow", x, b.mostly(3.0, 2.0)), 0.044715))
        curve = b.op("Tanh", b.either_order("Mul", inner, math.sqrt(2 / math.pi)))
    first, second, third = b.random.sample([x, b.either_order("Add", curve, 1.0), b.mostly(0.5, 0.25)], 3)
    return Value(b.either_order("Mul", b.op("Mul", first, second), third), x.shape)


@motif
def gate(b, x):
    ramp = b.op("Clip", b.either_order("Add", x, b.mostly(3.0, 2.0)), min=0.0, max=b.mostly(6.0, 3.0))
    name = b.pick(
        b.op("Div", b.either_order("Mul", x, ramp), 6.0),
        b.either_order("Mul", x, b.op("Div", ramp, 6.0)),
        b.either_order("Mul", x, b.op("Tanh", b.op("Softplus", x))),
        b.op("Log", b.op("Softmax", b.op("Tanh", x), axis=b.random.randrange(x.rank))),
    )
    return Value(name, x.shape)


@motif
def normalise(b, x):
    axes = [b.axis(x, axis) for axis in b.mostly(range(x.rank)[-b.pick(1, 1, 2) :], [0])]
    source = b.mostly(b.op("Sub", x, b.op("ReduceMean", x, axes=axes)), x)
    square = b.pick(b.op("Pow", source, b.mostly(2.0, 4.0)), b.op("Mul", source, source))
    root = b.op("Sqrt", b.either_order("Add", b.op("ReduceMean", square, axes=axes), 0.1))
    name = b.pick(b.op("Div", source, root), b.either_order("Mul", source, b.op("Reciprocal", root)))
    return Value(b.either_order("Add", b.either_order("Mul", name, b.broadcastable(x)), b.broadcastable(x)), x.shape)


def attention(b):
    """A layer on inputs of its own, with any of: grouped heads, rotation, a cache, a mask, and a guard against NaN."""
    shared, group, cached = b.pick(1, 2), b.pick(1, 1, 2), b.pick(False, False, True)
    x = b.input(["n", "m", 4])
    angles = b.op("Concat", *[b.input([b.pick("n", 1), "m", 2])] * 2, axis=2)
    cosines, sines = (b.op("Unsqueeze", b.op(kind, angles), axes=[1]) for kind in ("Cos", "Sin"))
    rotates = b.pick(True, False)

    def project(heads, rotated):
        rows = b.op("Reshape", b.op("MatMul", x, b.weights(4, 4 * heads)), b.sizes(x, [(0,), (1,), -1, 4]))
        y = b.op("Transpose", rows, perm=[0, 2, 1, 3])
        if not rotated:
            return y
        low, high = (b.op("Slice", y, starts=[start], ends=[start + 2], axes=[3]) for start in (0, 2))
        turned = b.op("Concat", b.op("Neg", high), low, axis=3)
        return b.either_order("Add", b.either_order("Mul", y, cosines), b.either_order("Mul", turned, sines))

    def for_all_heads(y):
        if cached:
            y = b.op("Concat", b.input(["n", shared, "past", 4]), y, axis=2)
            b.leaks.append(Value(y, [None] * 4))
        wide = b.op("Expand", b.op("Unsqueeze", y, axes=[2]), b.sizes(y, [(0,), shared, group, (2,), 4]))
        return b.op("Reshape", wide, b.sizes(y, [(0,), shared * group, (2,), 4])) if group > 1 else y

    q, k, v = (
        project(shared * group, rotates),
        for_all_heads(project(shared, rotates)),
        for_all_heads(project(shared, False)),
    )
    scores = b.op("MatMul", b.pick(q, b.op("Mul", q, 0.5)), b.op("Transpose", k, perm=[0, 1, 3, 2]))
    scores = b.op("Div", scores, b.mostly(2.0, -2.0))
    if b.pick(True, True, False):
        columns = 1 if cached else "m"
        allowed = b.input(
            b.pick(["n", 1, 1, columns], ["m", columns], [1, "m", columns], ["n", shared * group, "m", 1])
        )
        scores = b.either_order("Add", scores, b.op("Where", b.op("Less", allowed, 0.3), 0.0, b.pick(-math.inf, -1e30)))
    weights = b.op("Softmax", scores, axis=b.mostly(3, 2))
    weights = b.pick(weights, b.op("Where", b.op("IsNaN", weights), 0.0, weights))
    joined = b.op("Transpose", b.op("MatMul", weights, v), perm=[0, 2, 1, 3])
    return Value(b.op("Reshape", joined, b.sizes(x, [(0,), (1,), -1])), ["n", "m", 4 * shared * group])


def random_model(seed, dtype=np.float32):
    b = Builder(seed, dtype)
    if b.opset == 23 and b.pick(True, False):
        x = attention(b)
    else:
        x = b.input([b.pick("n", "m", 1, 2, 2, 3, 4) for _ in range(b.pick(1, 2, 2, 3, 3, 4))])
        step = b.pick(*MOTIFS)
        for _ in range(b.random.randint(2, 7)):
            step = b.pick(step, *b.random.sample(MOTIFS, 2))
            if b.random.random() < 0.1:
                b.leaks.append(x)
            x = step(b, x) or x
    results = {value.name: value.rank for value in [*b.leaks, x]}
    outputs = [helper.make_tensor_value_info(name, b.element, [None] * rank) for name, rank in results.items()]
    graph = helper.make_graph(b.nodes, f"seed{seed}", b.inputs, outputs, b.constants)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", b.opset)])
