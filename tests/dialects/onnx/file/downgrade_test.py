"""`--opset` with an older version than the model's, judged by ONNX's checker and its own test data."""

import numpy as np
import onnx
import pytest

from tests.harness import (
    NODE_TESTS,
    assert_close,
    assert_equivalent,
    load,
    optimise,
    read_test_data,
    regraft,
    session,
)

GRAPHS = [
    "(float[n, 4] x, float[4] g) => (float[n, 4] y) { y = LayerNormalization(x, g, g) }",
    "(float[n, 4] x, float[4] g) => (float[n, 4] y) { y = RMSNormalization(x, g) }",
    '(float[n] x) => (float[n] y) { a = Gelu(x)  b = HardSwish(a)  c = Mish(b)  y = Gelu <approximate = "tanh"> (c) }',
    "(float[n, 3, 2] x) => (float[n, 3, 2] y) { a = Softmax <axis = 1> (x)  y = LogSoftmax(a) }",
    "(float[n, 3] x) => (float[n] y) <int64[1] a = {1}> { m = ReduceMax(x, a)  y = Squeeze(m, a) }",
    "(float[n, 5] x) => (float[n, 3] y, float[n, 2] z) { y, z = Split <axis = 1, num_outputs = 2> (x) }",
    '(float[1, 1, 2, 2] x) => (float[1, 1, 4, 4] y) <float[4] s = {1, 1, 2, 2}> { y = Resize(x, "", s) }',
    '(float[n, 2] x) => (float[n, 5] y) <int64[2] p = {1, 2}, int64[1] a = {1}> { y = Pad(x, p, "", a) }',
    """(float[n, m] x) => (float[m, n] y) {
        a = Shape <start = 1> (x)  b = Shape <end = 1> (x)  s = Concat <axis = 0> (a, b)
        y = Reshape <allowzero = 1> (x, s) }""",
    """(float[2] x, bool c) => (float[2] y) { y = If(c) <
        then_branch = t () => (float[2] p) { p = Gelu(x) }, else_branch = e () => (float[2] q) { q = Neg(x) }> }""",
]


def model(graph):
    return load(f'<ir_version: 11, opset_import: ["" : 23]> g {graph}')


@pytest.mark.parametrize("version", [11, 13, 17])
@pytest.mark.parametrize("graph", GRAPHS, ids=range(len(GRAPHS)))
def test_results_stay(graph, version):
    after = optimise(model(graph), "--opset", version).model
    assert (after.opset_import[0].version, after.ir_version) == (version, {11: 6, 13: 7, 17: 8}[version])
    assert_equivalent(model(graph), after)


@pytest.mark.parametrize(
    "case",
    [
        case
        for case in NODE_TESTS
        if case.name
        in (
            "test_attention_4d_gqa",
            "test_attention_3d_causal",
            "test_rotary_embedding",
            "test_group_normalization_example",
        )
    ],
    ids=lambda case: case.name,
)
def test_operators_become_their_definitions(case):
    after = optimise(case / "model.onnx", "--opset", 17).model
    onnx.checker.check_model(after, full_check=True)
    data = case / "test_data_set_0"
    inputs = dict(zip([value.name for value in after.graph.input], read_test_data(data, "input"), strict=True))
    assert_close(session(after).run(None, inputs), read_test_data(data, "output"))


@pytest.mark.parametrize(
    ("graph", "version", "message"),
    [
        ("(float[2, 2] x, int64[1] a) => (float[?, ?] y) { y = ReduceMax(x, a) }", 17, "`axes` is not a constant"),
        (
            "(float[1, 1, 2, 2] x, float[1, 2, 2, 2] g) => (float[1, 1, 2, 2] y) { y = GridSample(x, g) }",
            15,
            "did not exist",
        ),
        ('(float[2] x) => (float[4] y) <int64[2] p = {1, 1}> { y = Pad<mode = "wrap">(x, p) }', 18, "did not allow"),
        ("(float[1, 3] x) => (float[1, 3] y) <int64[0] a = {}> { y = Squeeze(x, a) }", 11, "list of axes is empty"),
        ("(int8[2] x) => (int8[2] y) { y = Add(x, x) }", 13, "did not take i8"),
        ("(float[2] x) => (float[2] y) { y = Relu(x) }", 10, "to opset 11, and no further"),
    ],
)
def test_what_has_no_older_form_is_refused(graph, version, message, tmp_path):
    onnx.save(model(graph), tmp_path / "in.onnx")
    done = regraft(
        "opt", tmp_path / "in.onnx", "-o", tmp_path / "out.onnx", "--opset", version, "--rules", "none", status=1
    )
    assert message in done.stderr


@pytest.mark.parametrize("node", ["LayerNormalization(x, g, g)", "GroupNormalization<num_groups = 1>(x, g, g)"])
def test_a_lowered_normalisation_is_right_on_rows_far_from_zero(node):
    graph = f"(float[n, 8] x, float[8] g) => (float[n, 8] y) {{ y = {node} }}"
    after = optimise(f'<ir_version: 10, opset_import: ["" : 21]> g {graph}', "--opset", 13).model
    x = 3000 + np.arange(16, dtype="f").reshape(2, 8) / 4
    deviations = np.arange(8) / 4 - 0.875
    expected = np.tile(deviations / np.sqrt(deviations.var() + 1e-5) + 1, (2, 1))
    np.testing.assert_allclose(session(after).run(None, {"x": x, "g": np.ones(8, "f")})[0], expected, atol=1e-4)


def test_lowering_spares_what_is_kept():
    before = model("(float[2] x) => (float[2] y) { [spared] a = Identity(x)  y = Gelu(a) }")
    assert optimise(before, "--opset", 13, "--keep", "spared").model.graph.node[0].name == "spared"
