"""Motifs around other motifs: subgraphs, repeated work and shared values."""

from onnx import TensorProto, helper

from tests.rules.generator.arithmetic import SHAPE_KEEPERS
from tests.rules.generator.builder import Value, motif

DEEPEST = 2


def condition(b, x):
    """One that is constant, follows from a shape, or depends on the data."""
    size = b.op("Gather", b.op("Shape", x), b.random.randrange(x.rank))
    mean = b.op("ReduceSum", b.inputs[0].name, keepdims=0)
    return b.pick(b.pick(True, False), b.op("Greater", size, b.pick(1, 2)), b.op("Less", mean, 0.123))


@motif
def branch(b, x):
    if b.depth == DEEPEST:
        return None
    inner = b.replayer(lambda: b.chain(x, b.pick(0, 1, 2)))
    results = []

    def body():
        y = inner()
        results.append(Value(b.op(b.pick("Identity", "Neg", "Relu"), y), y.shape))
        return [b.declare(results[-1])]

    name = b.op("If", condition(b, x), then_branch=b.subgraph([], body), else_branch=b.subgraph([], body))
    return Value(name, results[0].shape)


@motif
def loop(b, x):
    if b.depth == DEEPEST or b.opset < 11:
        return None
    count, goes_on, carried = (f"p{next(b.serial)}" for _ in range(3))
    carried, stacks = Value(carried, x.shape), x.rank < 5 and b.pick(True, False)

    def body():
        start = Value(b.either_order("Add", carried, b.chain(x, b.pick(0, 1), SHAPE_KEEPERS)), x.shape)
        y = b.chain(start, b.pick(1, 2), SHAPE_KEEPERS)
        again = helper.make_tensor_value_info(b.op("Identity", goes_on), TensorProto.BOOL, [])
        return [again, *[b.declare(Value(b.op("Identity", y), x.shape)) for _ in range(1 + stacks)]]

    inputs = [
        helper.make_tensor_value_info(count, TensorProto.INT64, []),
        helper.make_tensor_value_info(goes_on, TensorProto.BOOL, []),
        b.declare(carried),
    ]
    trips = b.pick(1, 2, 3) if stacks else b.pick(0, 1, 2)
    result = b.op("Loop", trips, True, x, body=b.subgraph(inputs, body), outputs=1 + stacks)
    return Value(result[1], [trips, *x.shape]) if stacks else Value(result, x.shape)


@motif
def twins(b, x):
    if b.depth == DEEPEST:
        return None
    b.depth += 1
    twin = b.replayer(lambda: b.chain(x, b.pick(1, 2)))
    visible = list(b.visible)
    first, b.visible = twin(), list(visible)
    second, b.visible = twin(), visible
    b.depth -= 1
    return Value(b.op(b.pick("Add", "Max", "Sum"), first, second), first.shape)


@motif
def residual(b, x):
    alike = [earlier for earlier in b.visible if earlier.shape == x.shape and None not in x.shape]
    return Value(b.either_order(b.pick("Add", "Mul", "Min"), x, b.pick(*alike)), x.shape) if alike else None


@motif
def namesake(b, x):
    """Another input whose axes have the same names, and the sizes that are then read off either or their result."""
    if b.depth > 0 or None in x.shape:
        return None
    other = b.input(x.shape)
    y = Value(b.either_order(b.pick("Add", "Mul"), x, other), x.shape)
    sizes = b.op("Shape", b.pick(x, other, y))
    return Value(b.pick(y.name, b.op("Expand", b.pick(x, other), sizes), b.op("Reshape", y, sizes)), x.shape)
