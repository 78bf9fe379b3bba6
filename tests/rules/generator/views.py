"""Motifs that move elements, and those that compute shapes."""

import math

from onnx import numpy_helper

from tests.rules.generator.arithmetic import arithmetic, softmax, unary
from tests.rules.generator.builder import END, Value, motif


@motif
def transpose(b, x):
    order = b.random.sample(range(x.rank), x.rank)
    return Value(b.op("Transpose", x, perm=order), [x.shape[axis] for axis in order])


@motif
def between_transposes(b, x):
    x = transpose(b, x)
    for _ in range(b.pick(0, 1, 2, 3)):
        x = b.pick(unary, arithmetic, softmax, concat)(b, x)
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
    parts = [x, b.op("Neg", x)]
    if b.random.random() < 0.2:
        parts.insert(b.pick(0, 1, 2), b.op("Slice", x, starts=[0], ends=[0], axes=[axis]))
    return Value(b.op("Concat", *parts, axis=b.axis(x, axis)), resized(x, axis, size))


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
def flatten(b, x):
    axis = b.random.randint(0, x.rank)
    halves = x.shape[:axis], x.shape[axis:]
    shape = [math.prod(half) if all(isinstance(size, int) for size in half) else None for half in halves]
    return Value(b.op("Flatten", x, axis=axis), shape)


@motif
def select(b, x):
    if not x.fixed_axes():
        return None
    axis = b.pick(*x.fixed_axes())
    row = b.op("Gather", x, b.random.randrange(-x.shape[axis] if b.opset >= 11 else 0, x.shape[axis]), axis=axis)
    if x.rank > 1 and b.pick(True, False):
        return Value(row, x.shape[:axis] + x.shape[axis + 1 :])
    return Value(b.op("Unsqueeze", row, axes=[axis]), resized(x, axis, 1))


@motif
def pad(b, x):
    axis, before, after = b.random.randrange(x.rank), b.pick(0, 0, 1), b.pick(0, 0, 2)
    pads = [amount if at == axis else 0 for amount in (before, after) for at in range(x.rank)]
    size = x.shape[axis] + before + after if axis in x.fixed_axes() else None
    return Value(b.op("Pad", x, pads=pads, value=b.pick(0.0, 1.0)), resized(x, axis, size))


@motif
def repeat(b, x):
    axis = b.random.randrange(x.rank)
    counts = [2 if at == axis else 1 for at in range(x.rank)]
    if x.shape[axis] == 1:
        return Value(b.op("Expand", x, counts[b.pick(0, axis) :]), resized(x, axis, 2))
    return Value(b.op("Tile", x, counts), resized(x, axis, 2 * x.shape[axis] if axis in x.fixed_axes() else None))


@motif
def from_sizes(b, x):
    """Tensors that depend on nothing but a shape."""
    size = b.op("Gather", b.op("Shape", x), x.rank - 1)
    size = b.pick(size, b.op("Div", b.op("Mul", size, 2), 2), b.op("Sub", b.op("Add", size, 3), 3))
    fill = numpy_helper.from_array(b.weights(1).astype(b.dtype) * b.pick(0, 1))
    options = [b.op("ConstantOfShape", b.op("Shape", x), value=fill), b.cast(b.op("Size", x), b.dtype)]
    options += [b.cast(b.op("Range", 0, size, 1), b.dtype)] if b.opset >= 11 else []
    return Value(b.either_order(b.pick("Add", "Mul"), x, b.op("Tanh", b.pick(*options))), x.shape)
