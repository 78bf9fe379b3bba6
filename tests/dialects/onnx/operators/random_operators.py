"""Random uses of single operators, with the attributes, versions and edge cases that the node tests leave out."""

import random

import numpy as np
import onnx
from onnx import helper

from tests.harness import load

FLOATS = ["float32", "float64", "float16"]
INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
COMMON = ["float32", "float32", "float64", "int32", "int64"]
INT64 = np.iinfo("int64")


def integers(values):
    return np.array(values, "int64")


class Draw(random.Random):
    def shape(self, least=0, most=4, smallest=0):
        return [max(smallest, self.choice([0, 1, 1, 2, 2, 3, 3, 4, 5])) for _ in range(self.randint(least, most))]

    def part_of(self, shape):
        """A shape that broadcasts to `shape`."""
        return [self.choice([size, size, 1]) for size in shape[self.randint(0, len(shape)) :]]

    def axis(self, rank):
        return self.randrange(-rank, rank)

    def axes(self, rank):
        return [axis - self.choice([0, rank]) for axis in self.sample(range(rank), self.randint(1, rank))]

    def each(self, count, *choices):
        return self.choices(choices, k=count)

    def flag(self):
        return self.randint(0, 1)

    def maybe(self, value):
        return self.choice([value, None])

    def tensor(self, shape, dtype="float32", extremes=False):
        if dtype in FLOATS:
            pool = [self.gauss(0, 3) for _ in range(12)] + [0, 1, 2.5, -1]
            pool += [np.nan, np.inf, -np.inf, -0.0] * extremes
        elif dtype == "object":
            pool = ["", "a", "bc"]
        elif dtype == "bool":
            pool = [False, True]
        else:
            limits = np.iinfo(dtype)
            pool = [*range(max(limits.min, -5), 8)] + [limits.min, limits.max] * extremes
        return np.array(self.choices(pool, k=int(np.prod(shape))), dtype).reshape(shape)

    def indices(self, shape, size):
        return integers(self.choices(range(-size, size), k=int(np.prod(shape)))).reshape(shape)


def use(name, *inputs, opset=21, outputs=1, **attributes):
    """A model of one operator, and its inputs. None leaves out an input or an attribute."""
    names = ["" if array is None else f"x{at}" for at, array in enumerate(inputs)]
    given = {name: array for name, array in zip(names, inputs, strict=True) if name}
    node = helper.make_node(name, names, [f"y{at}" for at in range(outputs)], **attributes)
    declared = [
        helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape) for n, a in given.items()
    ]
    graph = helper.make_graph([node], "g", declared, [onnx.ValueInfoProto(name=name) for name in node.output])
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)]), [*given.values()]


def unary(d):
    name = d.choice(
        [
            "Abs",
            "Acos",
            "Asinh",
            "Ceil",
            "Celu",
            "Cos",
            "Elu",
            "Erf",
            "Exp",
            "Floor",
            "Gelu",
            "HardSigmoid",
            "HardSwish",
            "IsInf",
            "IsNaN",
            "LeakyRelu",
            "Log",
            "Mish",
            "Neg",
            "Reciprocal",
            "Relu",
            "Round",
            "Selu",
            "Shrink",
            "Sigmoid",
            "Sign",
            "Softplus",
            "Softsign",
            "Sqrt",
            "Tanh",
            "ThresholdedRelu",
        ]
    )
    return use(name, d.tensor(d.shape(), d.choice([*COMMON, "float32", "float32"]), extremes=d.flag()))


def binary(d):
    name = d.choice(
        [
            "Add",
            "Sub",
            "Mul",
            "Div",
            "Mod",
            "Pow",
            "Max",
            "Min",
            "Equal",
            "Less",
            "GreaterOrEqual",
            "BitwiseXor",
            "PRelu",
            "Sum",
            "Mean",
        ]
    )
    shape, dtype = d.shape(), d.choice(FLOATS[:2] * 3 + INTEGERS)
    left, right = (d.tensor(d.part_of(shape), dtype, extremes=d.flag()) for _ in range(2))
    if name in ("Div", "Mod") and dtype in INTEGERS:
        right[(right == 0) | (right == -1)] = 3  # ONNX Runtime would trap.
    return use(name, left, right, fmod=d.flag() if name == "Mod" else None)


def cast(d):
    types = [*FLOATS, *INTEGERS, "bool"]
    target = helper.np_dtype_to_tensor_dtype(np.dtype(d.choice(types)))
    return use("Cast", d.tensor(d.shape(), d.choice(types), extremes=d.flag()), to=target)


def narrow_cast(d):
    """To a type that NumPy lacks, and back."""
    opset, target = d.choice([21, 24]), d.choice([16, 17, 18, 19, 20, 21, 22])
    x = d.tensor([3], "float32", extremes=d.flag()) * np.float32(d.choice([1e-4, 1e-2, 1, 1, 100, 3e4]))
    body = f"n = Cast<to={target}, saturate={d.flag()}>(x) y = Cast<to=1>(n)"
    model = load(f'<ir_version: 11, opset_import: ["": {opset}]> g (float[3] x) => (y) {{ {body} }}')
    return model, [x.round() if d.flag() else x]


def clip(d):
    dtype = d.choice(COMMON)
    if d.flag():
        return use("Clip", d.tensor(d.shape(), extremes=True), min=d.maybe(-1.0), max=d.maybe(2.0), opset=9)
    return use("Clip", d.tensor(d.shape(), dtype, True), d.maybe(d.tensor([], dtype)), d.maybe(d.tensor([], dtype)))


def views(d):
    shape = d.shape(1)
    x, rank = d.tensor(shape, d.choice([*COMMON, "uint8", "float16", "object"])), len(shape)
    return d.choice(
        [
            use("Transpose", x, perm=d.maybe(d.sample(range(rank), rank))),
            use("Flatten", x, axis=d.randint(-rank, rank)),
            use("Reshape", x, integers(d.each(d.randint(1, 3), 0, 0, -1, 1, 2, shape[-1])), allowzero=d.flag()),
            use("Squeeze", x, d.maybe(integers(d.axes(rank)[: d.flag()]))),
            use("Unsqueeze", x, axes=d.axes(rank + 1)[:2], opset=11),
            use("Expand", d.tensor(d.part_of(shape)), integers(d.part_of(shape))),
            use("Tile", x, integers(d.each(rank, 0, 1, 1, 2, 3))),
            use("Concat", x, d.tensor([d.randint(0, 3), *shape[1:]], x.dtype.name), x, axis=-rank),
            use("Split", x, axis=d.axis(rank), num_outputs=3, outputs=3),
            use("Split", x, axis=d.axis(rank), outputs=2, opset=11),
            use("Shape", x, start=d.randint(-5, 5), end=d.maybe(d.randint(-5, 5))),
            use("Trilu", x, d.maybe(integers(d.randint(-3, 3))), upper=d.flag()),
        ]
    )


def slices(d):
    shape = d.shape(1, 3)
    axes = d.axes(len(shape))
    starts, ends = (d.each(len(axes), *range(-6, 7), INT64.max, INT64.min, -INT64.max, 2**31 - 1) for _ in range(2))
    steps = integers(d.each(len(axes), 1, 1, 2, 3, -1, -1, -2))
    if d.random() < 0.2:
        return use("Slice", d.tensor(shape), starts=starts, ends=ends, axes=axes, opset=9)
    return use("Slice", d.tensor(shape), integers(starts), integers(ends), integers(axes), d.maybe(steps))


def pad(d):
    shape = d.shape(1, 3, smallest=1)
    axes = d.maybe(integers(d.axes(len(shape))))
    pads = integers(d.each(2 * len(shape if axes is None else axes), 0, 0, 1, 1, 2, -1))
    mode = d.choice(["constant", "reflect", "edge", "wrap"])
    return use("Pad", d.tensor(shape), pads, d.maybe(d.tensor([])), axes, mode=mode)


def indexing(d):
    shape = d.shape(1, 3, smallest=1)
    x, axis = d.tensor(shape, d.choice(COMMON)), d.axis(len(shape))
    chosen = d.indices([d.randint(1, size) for size in shape], shape[axis])
    rows = d.indices([d.randint(1, 2), 1], shape[0])
    reduction = d.choice(["none", "add", "mul", "max", "min"])
    return d.choice(
        [
            use("Gather", x, d.indices(d.shape(0, 2), shape[axis]), axis=axis),
            use("GatherElements", x, chosen, axis=axis),
            use("GatherND", x, d.indices([shape[0], 2, 1], min(shape)), batch_dims=d.flag() * (len(shape) > 1)),
            use("ScatterElements", x, chosen, d.tensor(chosen.shape, x.dtype.name), axis=axis, reduction=reduction),
            use("ScatterND", x, rows, d.tensor([len(rows), *shape[1:]], x.dtype.name), reduction=reduction),
            use("Where", d.tensor(d.part_of(shape), "bool"), d.tensor(d.part_of(shape)), d.tensor(d.part_of(shape))),
            use("OneHot", d.indices(shape, 6), integers(4), d.tensor([2]), axis=axis, opset=d.choice([9, 11])),
            use("NonZero", x),
            use("Range", *(d.tensor([], x.dtype.name) for _ in range(2)), np.array(d.choice([1, 2, -3]), x.dtype)),
        ]
    )


def reductions(d):
    shape = d.shape(1)
    x, axis = d.tensor(shape, d.choice(COMMON), extremes=d.random() < 0.2), d.axis(len(shape))
    on_floats = ["L2", "LogSumExp", "Mean"] if x.dtype.kind == "f" else []
    name = "Reduce" + d.choice(["L1", "Max", "Min", "Prod", "Sum", "SumSquare", *on_floats])
    axes = d.maybe(d.axes(len(shape)))
    if x.size == 0:  # Only with these axes does ONNX Runtime follow the specification, or not trap.
        return use(name, x, axes=axes and [axis % x.ndim for axis in axes], keepdims=d.flag(), opset=11)
    return d.choice(
        [
            use(name, x, axes=axes, keepdims=d.flag(), opset=11),
            use(name, x, integers(axes or []), keepdims=d.flag(), noop_with_empty_axes=d.flag()),
            use(d.choice(["ArgMax", "ArgMin"]), x, axis=axis, keepdims=d.flag(), select_last_index=d.flag()),
            use("TopK", x, integers([d.randint(0, shape[axis])]), axis=axis, largest=d.flag(), outputs=2),
            use("CumSum", x, integers(axis), exclusive=d.flag(), reverse=d.flag()),
            use(d.choice(["Softmax", "LogSoftmax", "Hardmax"]), d.tensor(shape), axis=axis, opset=d.choice([11, 13])),
        ]
    )


def products(d):
    batches, (rows, depth, columns), dtype = d.shape(0, 2, smallest=1), d.shape(3, 3), d.choice(COMMON)
    inner = depth or 1  # Over an empty axis, ONNX Runtime leaves part of a MatMul uninitialised.
    left = d.choice([[inner]] + [[*d.part_of(batches), rows, inner]] * 3)
    right = d.choice([[inner]] + [[*d.part_of(batches), inner, columns]] * 3)
    addend = d.maybe(d.tensor(d.part_of([rows, columns])))
    equation = d.choice(["...ij,...jk", "...ij,...jk->...ki", "...ij,...jk->...j"])
    return d.choice(
        [
            use("MatMul", d.tensor(left, dtype), d.tensor(right, dtype)),
            use("Gemm", d.tensor([depth, rows]), d.tensor([depth, columns]), addend, transA=1, alpha=0.5, beta=2.0),
            use("Einsum", d.tensor([*batches, rows, inner]), d.tensor([*batches, inner, 2]), equation=equation),
        ]
    )


def windows(d):
    count, groups = d.randint(1, 3), d.randint(1, 2)
    x = d.tensor([d.randint(1, 2), 2 * groups, *d.each(count, *range(2, 9))])
    kernel = d.each(count, 1, 2, 2, 3)
    mode = d.choice([None, None, None, "VALID", "SAME_UPPER", "SAME_LOWER"])
    sliding = {
        "strides": d.maybe(d.each(count, 1, 2, 3)),
        "dilations": d.maybe(d.each(count, 1, 2)),
        "pads": None if mode else [d.randrange(size) for size in 2 * kernel],
        "auto_pad": mode,
    }
    pooling = {"kernel_shape": kernel, "ceil_mode": d.flag(), "opset": d.choice([19, 22]), **sliding}
    weights, bias = d.tensor([2 * groups, 2, *kernel]), d.maybe(d.tensor([2 * groups]))
    extra = d.maybe([d.randrange(stride) for stride in sliding["strides"] or [1] * count])
    return d.choice(
        [
            use("Conv", x, weights, bias, group=groups, **sliding),
            use("ConvTranspose", x, weights, bias, group=groups, output_padding=extra, **sliding),
            use("MaxPool", x, storage_order=d.flag(), outputs=d.randint(1, 2), **pooling),
            use("AveragePool", x, count_include_pad=d.flag(), **pooling),
            use("LpPool", x, p=d.randint(1, 3), **pooling),
        ]
    )


def resize(d):
    x = d.tensor([1, 2, *d.each(2, 1, 2, 3, 4, 5, 7)])
    scales = np.array([1, 1, *d.each(2, 0.5, 0.6, 1, 1.5, 2, 2.2, 3)], "float32")
    if d.random() < 0.2:
        return use("Resize", x, scales, mode=d.choice(["nearest", "linear"]), opset=10)
    mode = d.choice(["nearest", "linear", "cubic"])
    places = ["half_pixel", "asymmetric", "pytorch_half_pixel", "align_corners", "half_pixel_symmetric"]
    return use(
        "Resize",
        x,
        None,
        *d.choice([[scales], [None, integers([1, 2, *d.each(2, 1, 2, 3, 6, 8)])]]),
        mode=mode,
        coordinate_transformation_mode=d.choice(places),
        nearest_mode=d.choice(["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]),
        exclude_outside=d.flag() if mode == "cubic" else None,
        antialias=d.flag() if mode != "nearest" else None,
    )


def normalizations(d):
    shape = [2, 4, *d.shape(1, 2, smallest=3)]
    x, axis = d.tensor(shape), d.axis(len(shape))
    scale, bias, mean = (d.tensor([4]) for _ in range(3))
    return d.choice(
        [
            use("BatchNormalization", x, scale, bias, mean, abs(scale) + 1, opset=d.choice([7, 9, 15])),
            use("InstanceNormalization", x, scale, bias, epsilon=0.1),
            use("GroupNormalization", x, scale, bias, num_groups=2),
            use(
                "LayerNormalization",
                x,
                d.tensor(shape[axis:]),
                d.maybe(d.tensor(shape[axis:])),
                axis=axis,
                epsilon=0.1,
                outputs=3,
            ),
            use("RMSNormalization", x, d.tensor(shape[axis:]), axis=axis, opset=23),
            use("LpNormalization", x, axis=axis, p=d.randint(1, 2)),
            use("LRN", x, size=3, alpha=0.5),
        ]
    )


def quantization(d):
    shape, dtype = d.shape(1, 3, smallest=1), d.choice(["int8", "uint8", "int16"])
    axis = d.axis(len(shape))
    grid = d.choice([[], [shape[axis]]])
    scale, zero = np.array(d.each(int(np.prod(grid)), 0.01, 0.5, 1), "float32").reshape(grid), d.tensor(grid, dtype)
    return d.choice(
        [
            use("QuantizeLinear", d.tensor(shape), scale, d.maybe(zero), axis=axis),
            use("DequantizeLinear", d.tensor(shape, dtype, extremes=True), scale, d.maybe(zero), axis=axis),
            use("DynamicQuantizeLinear", d.tensor(shape), outputs=3),
        ]
    )


def recurrent(d):
    name, gates = d.choice([("RNN", 1), ("GRU", 3), ("LSTM", 4)])
    direction = d.choice(["forward", "reverse", "bidirectional"])
    ways, rows = 1 + (direction == "bidirectional"), 3 * gates
    weights = [d.tensor([ways, rows, size]) / 4 for size in (4, 3)]
    optional = [d.tensor([ways, 2 * rows]), np.array(d.each(2, 1, 2, 3), "int32"), d.tensor([ways, 2, 3]) / 4]
    optional += [d.tensor([ways, 2, 3]), d.tensor([ways, 9])] * (name == "LSTM")
    resets = d.flag() if name == "GRU" else None
    inputs = [d.tensor([3, 2, 4]), *weights, *map(d.maybe, optional)]
    return use(name, *inputs, hidden_size=3, direction=direction, linear_before_reset=resets, outputs=2 + (gates == 4))


def attention(d):
    queries, keys, past, heads = d.randint(1, 3), d.randint(1, 3), d.choice([0, 2]), d.randint(1, 2)
    inputs = [d.tensor([2, 2, queries, 4]), d.tensor([2, heads, keys, 4]), d.tensor([2, heads, keys, 3])]
    inputs.append(d.maybe(d.tensor([*d.choice([[], [2, 1], [2, 2]]), queries, past + keys])))
    inputs += [d.tensor([2, heads, past, size]) for size in (4, 3) if past]
    return use("Attention", *inputs, is_causal=d.flag(), scale=d.maybe(0.25), opset=23, outputs=3 if past else 1)


def shape_arithmetic(d):
    """Integers computed from the sizes of `x`, and an operator that takes a size from them."""
    lines = ["s = Shape(x)", "v0 = Gather(s, c0)", "v1 = Gather(s, c1)", "v2 = Gather(s, c2)"]
    values = ["v0", "v1", "v2"]

    def any_value():
        return d.choice([d.choice(values), values[-1], d.choice(["c0", "c1", "c2", "c3", "m1", "m2"])])

    for _ in range(d.randint(0, 4)):
        a, b, name = any_value(), any_value(), f"v{len(values)}"
        forms = [f"{name} = {operator}({a}, {b})" for operator in ("Add", "Sub", "Mul", "Min", "Max")]
        forms += [
            f"{name} = {operator}({a}, {d.choice(['c2', 'c3', 'm2'])})" for operator in ("Div", "Mod", "Mod<fmod=1>")
        ]
        forms += [
            f"{name}_ = {test}({a}, {b}) {name} = Where({name}_, {a}, {any_value()})" for test in ("Equal", "Less")
        ]
        forms += [f"{name}_ = Cast<to={to}>({a}) {name} = Cast<to=7>({name}_)" for to in (2, 9)]
        lines.append(d.choice(forms))
        values.append(name)
    a, b = any_value(), any_value()
    uses = [f"y = Slice(x, {a}, {b}, c1, {step})" for step in ("c1", "c2", "m1")]
    uses += [f"t = Concat<axis=0>({a}, {b}) y = {use}" for use in ("Expand(x, t)", 'Pad(x, t, "", c1)')]
    uses += [f"t = Concat<axis=0>({a}, {b}, m1) y = Reshape(x, t)", f"t = Concat<axis=0>({a}, c1, {b}) y = Tile(x, t)"]
    uses.append(f"a = Squeeze({a}) b = Squeeze({b}) k = Squeeze({d.choice(['c1', 'c2', 'm2'])}) y = Range(a, b, k)")
    last = d.choice(uses)
    shape = d.shape(3, 3, smallest=1 if "Reshape" in last else 0)
    numbers = {"c0": 0, "c1": 1, "c2": 2, "c3": 3, "m1": -1, "m2": -2}
    constants = ", ".join(f"int64[1] {name} = {{{number}}}" for name, number in numbers.items())
    model = load(
        f'<ir_version: 10, opset_import: ["": 21]> g (float{shape} x) => (y) <{constants}> {{{" ".join(lines)} {last}}}'
    )
    return model, [d.tensor(shape)]


FAMILIES = [unary, binary, cast, narrow_cast, clip, views, slices, pad, indexing, reductions, products, windows, resize]
FAMILIES += [normalizations, quantization, recurrent, attention, shape_arithmetic]
