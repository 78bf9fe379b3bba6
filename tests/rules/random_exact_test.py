"""Random models whose results must not move at all: whole numbers from float arithmetic, and sizes of one name."""

import os

import numpy as np
from onnx import helper

from tests.harness import assert_close, optimise, session
from tests.rules.generator.builder import Builder

SEEDS = range(*map(int, os.environ.get("REGRAFT_SEEDS", "0:150").split(":")))


def finish(b, results):
    graph = helper.make_graph(
        b.nodes, "g", b.inputs, [helper.make_empty_tensor_value_info(one) for one in results], b.constants
    )
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", b.opset)])


def assert_identical(before, inputs, seed):
    after = optimise(before)
    try:
        assert_close(session(after.model).run(None, inputs), session(before).run(None, inputs), 0)
    except Exception as error:
        error.add_note(f"seed {seed}")
        raise
    return after.report["rules"]


def stepped(b):
    x, divisor = b.input(["n"]), b.input(["m"])
    for _ in range(b.pick(2, 3, 4)):
        number = float(b.pick(1, 3, 5, 7, 41, 416, 640))
        x = b.pick(
            lambda x=x, number=number: b.op(b.pick("Mul", "Div", "Mul", "Div", "Add"), x, number),
            lambda x=x, number=number: b.op(b.pick("Mul", "Div"), x, number),
            lambda x=x: b.either_order("Mul", x, b.op("Reciprocal", divisor)),
            lambda x=x: b.pick(b.op("Identity", x), b.op("Reshape", x, [-1]), b.op("Relu", x)),
        )()
    return b.pick(b.op("Floor", x), b.op("Ceil", x), b.cast(x, np.int64), b.op("Less", x, b.op("Floor", divisor)))


def test_steps_fall_where_they_did():
    numbers = np.arange(1, 2000, dtype=np.float32)
    for seed in SEEDS:
        b = Builder(seed, np.float32)
        assert_identical(finish(b, [stepped(b)]), {"x0": numbers, "x1": numbers}, seed)


def test_axes_of_one_name_keep_their_own_sizes():
    fired = set()
    for seed in SEEDS:
        b = Builder(seed, np.float32)
        first, second = b.input(["size", "size"]), b.input(["size", "size"])
        results = []
        for _ in range(3):
            x, y = b.pick(first, second), b.pick(first, second)
            sizes = b.op("Concat", b.sizes(x, [(b.pick(0, 1),)]), b.sizes(y, [(b.pick(0, 1),)]), axis=0)
            turned = b.op("Reshape", x, b.sizes(x, [(1,), (0,)]))
            filled = b.op("Expand", b.op("ReduceSum", y, keepdims=0), sizes)
            results.append(b.op("Identity", b.pick(sizes, turned, filled, b.op("Transpose", turned))))
        inputs = {"x0": np.arange(6, dtype=np.float32).reshape(2, 3), "x1": np.ones((4, 5), np.float32)}
        fired.update(assert_identical(finish(b, results), inputs, seed))
    assert "sizes_from_input" in fired
