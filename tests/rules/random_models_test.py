"""The default rules keep the results of random models in ONNX Runtime, with its optimiser off and on.

REGRAFT_SEEDS=FIRST:END chooses them.
"""

import copy
import faulthandler
import os
import pickle
import re
from collections import Counter

import numpy as np
import onnx

from tests.harness import all_nodes, assert_close, assert_same_interface, optimise, random_inputs
from tests.rules.generator import arithmetic, layers, views
from tests.rules.generator.models import random_model
from tests.rules.runtime import FAILURES, LEVELS, start

SEEDS = range(*map(int, os.environ.get("REGRAFT_SEEDS", "0:600").split(":")))
SIZES = [{"n": 1, "m": 1, "past": 0}, {"n": 2, "m": 3}, {"n": 3, "m": 1}, {"n": 4, "m": 4}]
# ONNX Runtime skips most roundings to f16, so a step would fall elsewhere after any rewrite.
SMOOTH = [arithmetic.gains, arithmetic.unary, layers.batch_norm, layers.linear, layers.window, views.transpose]


def model_of(seed):
    return random_model(seed, np.float16, SMOOTH) if seed % 7 == 6 else random_model(seed)


def is_close(actual, expected, share=1.0):
    if actual is None:
        return False
    try:
        assert_close(actual, expected, share * (2e-2 if expected[0].dtype == np.float16 else 1e-3))
    except AssertionError:
        return False
    return True


def is_ill_conditioned(original, inputs, expected):
    """Whether moving the inputs by a few units in the last place moves the original's own results too far."""
    random = np.random.default_rng(0)

    def shaken(x):
        return x * random.normal(1, max(1e-6, 2 * np.finfo(x.dtype).eps), x.shape).astype(x.dtype)

    trials = ({name: shaken(x) for name, x in inputs.items()} for _ in range(40))
    return not all(is_close(original.run(None, trial), expected, 1 / 4) for trial in trials)


def with_a_size_of_one(model, inputs, seed):
    """The inputs with one named axis cut to 1, whatever the others of that name are."""
    axes = [
        (x.name, at) for x in model.graph.input for at, dim in enumerate(x.type.tensor_type.shape.dim) if dim.dim_param
    ]
    if not axes:
        return inputs
    name, axis = axes[seed % len(axes)]
    return inputs | {name: inputs[name].take([0], axis)}


def upgraded(model):
    """To opset 23, or else to the one that the refusal names."""
    try:
        return optimise(model, "--opset", 23)
    except AssertionError as refusal:
        return optimise(model, "--opset", re.findall(r"the newest that works is (\d+)", str(refusal))[0])


def results(runner, inputs):
    """None where the model is undefined."""
    try:
        return runner.run(None, inputs)
    except FAILURES:
        return None


def optimised_results(model, trials):
    """With the runtime's optimiser on. It crashes on some models, so it gets a process of its own."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            faulthandler.disable()
            runner = start(model, LEVELS.ORT_ENABLE_ALL)
            with os.fdopen(writer, "wb") as pipe:
                pipe.write(pickle.dumps([results(runner, inputs) for inputs in trials]))
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(answer) if answer else [None] * len(trials)


def remove_dead_operators(graph):
    needed = {value.name for value in graph.output}
    for at, node in reversed(list(enumerate(graph.node))):
        if needed.isdisjoint(node.output):
            del graph.node[at]
            continue
        for attribute in node.attribute:
            remove_dead_operators(attribute.g)
        needed.update(name for inner in all_nodes(onnx.GraphProto(node=[node])) for name in inner.input)


def without_dead_operators(model):
    """As readers, they keep the runtime's optimiser from what it would do to a real model."""
    pruned = copy.deepcopy(model)
    remove_dead_operators(pruned.graph)
    return pruned


def is_quantised_anew(model):
    """By the runtime's optimiser: a bias for a product in integers, or two grids in a row as one."""
    nodes = list(all_nodes(model.graph))
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    constants |= {node.output[0]: node.attribute[0].t for node in nodes if node.op_type == "Constant"}

    def grid(node):
        return [constants[name].raw_data for name in node.input[1:]]

    grids = {node.output[0]: grid(node) for node in nodes if node.op_type == "DequantizeLinear"}
    return any(
        node.input[0] in constants
        if node.op_type == "DequantizeLinear"
        else grids.get(node.input[0], grid(node)) != grid(node)
        for node in nodes
        if node.op_type in ("DequantizeLinear", "QuantizeLinear")
    )


def check(seed, counts):
    before = model_of(seed)
    after = upgraded(before) if seed % 4 == 3 else optimise(before)
    onnx.checker.check_model(after.model, full_check=True)
    assert_same_interface(before, after.model)
    counts.update(after.report["rules"])
    original, rewritten = (start(model, LEVELS.ORT_DISABLE_ALL) for model in (before, after.model))
    trials = [random_inputs(before, seed + trial, sizes) for trial, sizes in enumerate(SIZES)]
    uneven = with_a_size_of_one(before, trials[-1], seed)
    leans_on_names = any(kind in after.operators for kind in ("Attention", "RotaryEmbedding"))
    if not leans_on_names or results(rewritten, uneven) is not None:
        trials.append(uneven)
    for inputs, optimised in zip(trials, optimised_results(after.model, trials), strict=True):
        if (expected := results(original, inputs)) is None:
            continue
        for is_on, actual in enumerate([rewritten.run(None, inputs), optimised]):
            if is_close(actual, expected):
                counts["compared"] += 1
            elif is_on and not is_close(*optimised_results(without_dead_operators(before), [inputs]), expected, 1 / 4):
                counts["the optimiser spoils the original"] += 1
            elif is_on and actual is not None and is_quantised_anew(before):
                counts["the optimiser quantises anew"] += 1
            else:
                assert actual is not None, "the runtime's optimiser fails on the result"
                assert is_ill_conditioned(original, inputs, expected), (is_on, actual, expected)
                counts["ill-conditioned"] += 1


def test_random_models_keep_their_results():
    counts = Counter()
    for seed in SEEDS:
        try:
            check(seed, counts)
        except Exception as error:
            error.add_note(f"seed {seed}:\n{onnx.printer.to_text(model_of(seed))}")
            raise
    assert len(counts) > 50
    assert counts["compared"] > 8 * len(SEEDS) > 1000 * counts["ill-conditioned"]
