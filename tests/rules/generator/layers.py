"""Motifs with weights, and an attention layer."""

import math

import numpy as np

from tests.rules.generator.arithmetic import arithmetic, quantise
from tests.rules.generator.builder import Value, motif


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
def quantised_linear(b, x):
    if x.rank - 1 not in x.fixed_axes() or b.opset < 10 or b.dtype != np.float32:
        return None
    width = b.pick(2, 4)
    weights = b.op("DequantizeLinear", b.numbers.integers(-60, 60, (x.shape[-1], width), np.int8), 0.01, np.int8(0))
    product = b.op("MatMul", quantise(b, x), weights)
    return Value(b.pick(product, b.either_order("Add", product, b.weights(width))), [*x.shape[:-1], width])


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
    if b.pick(True, False, False):
        scores = b.either_order("Add", scores, b.input([shared * group, "m", 1 if cached else "m"]))
    if b.pick(True, True, False):
        columns = 1 if cached else "m"
        allowed = b.input(
            b.pick(["n", 1, 1, columns], ["m", columns], [1, "m", columns], ["n", shared * group, "m", 1])
        )
        hidden = b.pick(-math.inf, -1e30, float(np.finfo(np.float32).min))
        scores = b.either_order("Add", scores, b.op("Where", b.op("Less", allowed, 0.3), 0.0, hidden))
    weights = b.op("Softmax", scores, axis=b.mostly(3, 2))
    weights = b.pick(weights, b.op("Where", b.op("IsNaN", weights), 0.0, weights))
    joined = b.op("Transpose", b.op("MatMul", weights, v), perm=[0, 2, 1, 3])
    return Value(b.op("Reshape", joined, b.sizes(x, [(0,), (1,), -1])), ["n", "m", 4 * shared * group])
