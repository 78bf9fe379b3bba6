"""Motifs that keep the shape: arithmetic, casts, quantisation and activations."""

import math

import numpy as np

from tests.rules.generator.builder import Value, motif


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


@motif
def quotient(b, x):
    positive = b.op("Add", b.op("Abs", b.op("Abs", x)), 0.5)
    inverse = b.pick(b.op("Reciprocal", positive), b.op("Div", b.mostly(1.0, 2.0), positive))
    return Value(b.either_order("Mul", b.pick(x, b.op("Pow", x, 1.0)), inverse), x.shape)


@motif
def softmax(b, x):
    powers = b.op("Exp", b.op("Tanh", x))
    total = b.op("ReduceSum", powers, axes=[b.axis(x, b.random.randrange(x.rank))])
    fused = b.op("Softmax", x, axis=b.axis(x, b.random.randrange(x.rank)))
    return Value(b.pick(b.op("Div", powers, total), fused), x.shape)


@motif
def casts(b, x):
    y = b.op("Mul", b.op("Tanh", x), 100.3)  # Saturating must not land on a step.
    for _ in range(b.pick(1, 2, 3)):
        y = b.cast(y, b.pick("f2", "f4", "f4", "f8", "i1", "i2", "i4", "i8", "bool"))
    y = b.op("CastLike", y, x) if b.opset >= 15 and b.pick(True, False) else b.cast(y, b.dtype)
    return Value(b.op("Div", y, 100.0), x.shape)


@motif
def integers(b, x):
    dtype = b.pick(np.int32, np.int64)
    y = b.cast(b.op("Mul", b.op("Tanh", x), 20.3), dtype)
    for _ in range(b.pick(1, 2, 4)):
        kind = b.pick("Add", "Add", "Sub", "Mul", "Mul", "Div", *(("Min", "Max") if b.opset >= 12 else ()))
        constant = dtype(b.pick(1, 1, -1, 2, -3, 1 if kind == "Div" else 0))
        y = b.op(kind, y, constant) if kind == "Div" else b.either_order(kind, y, constant)
    return Value(b.op("Div", b.cast(y, b.dtype), 20.0), x.shape)


@motif
def step(b, x):
    """Whole numbers from float arithmetic on whole numbers, where the last bit decides."""
    y = b.op("Floor", b.op("Add", b.op("Mul", b.op("Tanh", x), 100.3), 0.37))
    number = float(b.pick(3, 7, 41, 49))
    for kind in b.random.sample(["Mul", "Div", b.pick("Mul", "Div", "Add")], 3):
        y = b.op(kind, y, number) if b.pick(True, True, False) else b.op("Mul", y, b.op("Reciprocal", number))
    return Value(b.op("Div", b.op(b.pick("Floor", "Ceil"), y), 100.0), x.shape)


@motif
def gains(b, x):
    """Two factors whose product, with each other or with weights, may be too small for f16."""
    small = b.pick(1e-2, 1e-3, 2e-4)
    y = b.op("Mul", b.op("Mul", x, 1 / small), b.pick(1.0, 3.0))
    return Value(b.op("Mul", b.op("Mul", y, small), b.pick(1.0, 0.1)), x.shape)


@motif
def quantise(b, x):
    if b.opset < 10 or b.dtype != np.float32:
        return None
    dtype = b.pick(np.int8, np.uint8)
    grid = b.pick(0.05, 0.02), dtype(b.pick(0, 3, np.iinfo(dtype).min))
    y = b.pick(x, b.op("Relu", x), b.op("Clip", x, min=0.0, max=6.0))
    for _ in range(b.pick(1, 2, 3)):
        scale, zero = b.mostly(grid, (0.03, grid[1]), (grid[0], dtype(7)))
        y = b.op("DequantizeLinear", b.op("QuantizeLinear", y, scale, zero), scale, zero)
        y = b.pick(y, b.op("Transpose", b.op("Transpose", y)), b.op("Reshape", y, b.op("Shape", y)))
    return Value(y, x.shape)


SHAPE_KEEPERS = [unary, arithmetic, clip, choice, gelu, gate, normalise, quotient, softmax, casts]
