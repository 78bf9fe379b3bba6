"""`--target onnxruntime` and the lossy sets, on small layers with random weights, judged by ONNX Runtime."""

import re

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.harness import assert_close, assert_equivalent, optimise, regraft, session
from tests.rules.runtime import LEVELS, model, optimised_operators, start

FAST = "--target", "onnxruntime"


def with_weights(graph, opset=23, **shapes):
    made, random = model(graph, opset), np.random.default_rng(0)
    for name, shape in shapes.items():
        weights = random.normal(0, shape[0] ** -0.5, shape) if isinstance(shape, tuple) else shape
        made.graph.initializer.append(numpy_helper.from_array(weights.astype("f"), name))
    return made


def lossy(name):
    return "--rules", "default", "--rules", name, "--lossy"


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape).astype("f")


def encoder(output="float[n, s, 64] y", ending="y = Identity(states)"):
    graph = f"""(float[n, s, 64] x, int64[n, s] attention_mask) => ({output})
        <int64[2] axes = {{1, 2}}, float low = {{-10000}}, float zero = {{0}}, int64 first = {{0}}> {{
        real = Cast <to = 9> (attention_mask)  wide = Unsqueeze(real, axes)  row = Where(wide, zero, low)
        size = Shape <start = 1, end = 2> (x)  square = Concat <axis = 0> (size, size)  mask = Expand(row, square)
        q = MatMul(x, wq)  k = MatMul(x, wk)  mixed = Attention <q_num_heads = 2, kv_num_heads = 2> (q, k, x, mask)
        sum = Add(mixed, x)  normal = LayerNormalization(sum, gain)
        up = MatMul(normal, w1)  shifted = Add(up, b1)  active = Relu(shifted)  down = MatMul(active, w2)
        states = Add(down, normal)  {ending} }}"""
    return with_weights(graph, wq=(64, 64), wk=(64, 64), gain=(64,), w1=(64, 320), b1=(320,), w2=(320, 64))


TOKENS = {"x": noise(2, 5, 64), "attention_mask": np.array([[0, 0, 1, 1, 1], [1, 1, 1, 1, 0]])}


def run(made, inputs):
    return start(made, LEVELS.ORT_ENABLE_ALL).run(None, inputs)


def test_the_target_picks_the_newest_opset_that_runs():
    plain = model("(float[2] x) => (float[2] y) { y = Neg(x) }", 13)
    drawing = model("(float[2] x) => (float[2] y) { y = RandomNormalLike(x) }", 13)
    opsets = [optimise(plain).model, optimise(plain, *FAST).model, optimise(drawing, *FAST).model]
    opsets.append(optimise(plain, *FAST, "--opset", 17).model)
    assert [each.opset_import[0].version for each in opsets] == [13, 23, 21, 17]


@pytest.mark.parametrize("past", [0, 3])
def test_query_heads_become_rows(past):
    before = model(
        """(float[n, s, 24] q, float[n, s, 8] k, float[n, 1, s, t] mask, float[n, 2, p, 4] cache)
        => (float[n, s, 24] y, float[n, 2, t, 4] keys, float[n, 2, t, 4] values)
        { y, keys, values = Attention <q_num_heads = 6, kv_num_heads = 2> (q, k, k, mask, cache, cache) }"""
    )
    after = optimise(before, *FAST)
    assert after.report["rules"]["joined_query_heads_as_rows"] == 1
    assert_equivalent(before, after.model, sizes={"s": 2, "p": past, "t": past + 2})


def test_signals_are_convolved_as_images():
    graph = """(float[n, 16, t] x) => (float[n, 16, ?] y) {
        up = ConvTranspose <strides = [4], pads = [2, 2]> (x, wt, b)  a = LeakyRelu(up)
        c = Conv <pads = [2, 2], dilations = [2]> (a, w, b)  y = Add(c, up) }"""
    before = with_weights(graph, wt=(16, 16, 8), w=(16, 16, 3), b=(16,))
    after = optimise(before, *FAST)
    assert (after.operators["ConvTranspose"], after.report["rules"]["conv_in_two_dimensions"]) == (0, 2)
    assert_equivalent(before, after.model)


def test_the_runtime_is_kept_from_its_slow_fusion(tmp_path):
    assert "SkipLayerNormalization" not in optimised_operators(optimise(encoder(), *FAST).model, tmp_path)


def test_only_the_wanted_token_is_computed():
    before = encoder("float[n, 64] y", "y = Gather <axis = 1> (states, first)")
    after = optimise(before, "--dim", "n=2", "--dim", "s=5")
    keys, rest = 10 * 64 * 64, 2 * (64 * 64 + 2 * 5 * 64 + 2 * 64 * 320)
    assert after.report["work_after"]["multiply_adds"] == keys + rest
    assert_close(run(optimise(before).model, TOKENS), run(before, TOKENS))


def test_tied_weights_are_stored_once():
    table = noise(4096, 256)
    graph = "(int64[n, s] ids) => (float[n, s, 4096] y) { x = Gather(table, ids)  y = MatMul(x, head) }"
    before = with_weights(graph, table=table, head=table.T)
    after = optimise(before)
    assert after.report["work_after"]["parameters"] == table.size
    assert_equivalent(before, after.model)


@pytest.mark.parametrize("target", ["onnxruntime", "default", "onnx"])
@pytest.mark.parametrize(
    ("name", "share", "most"), [("to_int8", 0.3, 0.02), ("to_int4", 0.22, 0.2), ("to_fp8", 0.3, 0.08)]
)
def test_narrow_weights(name, share, most, target):
    after = optimise(encoder(), "--target", target, *lossy(name))
    onnx.checker.check_model(after.model, full_check=True)
    assert after.report["work_after"]["bytes"] < share * after.report["work_before"]["bytes"]
    assert any(node.domain for node in after.model.graph.node) == ((name, target) == ("to_int4", "onnxruntime"))
    assert_close(run(after.model, TOKENS), run(encoder(), TOKENS), most)


@pytest.mark.parametrize("target", ["onnxruntime", "default"])
def test_a_step_of_a_decoder_has_blocks_and_one_table(target):
    graph = """(int64[n, 1] ids) => (float[n, 1, 1024] y)
        { x = Gather(table, ids)  h = MatMul(x, w)  head = Transpose(table)  y = MatMul(h, head) }"""
    before, inputs = with_weights(graph, table=(1024, 128), w=(128, 128)), {"ids": np.array([[3], [-1]])}
    after = optimise(before, "--target", target, *lossy("to_int8"))
    assert_close(run(after.model, inputs), run(before, inputs), 0.03)
    if target == "onnxruntime":
        assert after.operators["MatMulNBits"] == 2
        assert after.report["work_after"]["bytes"] < 0.28 * after.report["work_before"]["bytes"]


def test_each_row_has_its_own_scale():
    before = with_weights("(float[n, 64] x) => (float[n, 128] y) { y = MatMul(x, w) }", w=(64, 128))
    x = noise(3, 64) * np.float32([[1e-6], [0], [1e6]])
    after = optimise(before, *lossy("to_int8")).model
    for got, want in zip(run(after, {"x": x})[0], run(before, {"x": x})[0], strict=True):
        assert_close(got, want, 0.03)


def test_half_precision_weights():
    before = model("(float16[1, 64] x) => (float16[1, 64] y) { y = Gemm <transB = 1, alpha = 0.5> (x, w) }")
    before.graph.initializer.append(numpy_helper.from_array(noise(64, 64).astype("e"), "w"))
    after, inputs = optimise(before, *FAST, *lossy("to_int8")), {"x": noise(1, 64).astype("e")}
    assert after.operators["MatMulNBits"] == 1
    assert_close(run(after.model, inputs), run(before, inputs), 0.03)


@pytest.mark.parametrize("mask", [TOKENS["attention_mask"], np.zeros((2, 5), int), np.ones((2, 5), int)])
def test_real_tokens_do_not_need_the_padding(mask):
    after, inputs = optimise(encoder(), *lossy("skip_padding")), TOKENS | {"attention_mask": mask}
    assert after.operators["NonZero"] == 1
    assert after.report["rules"]["pack_tokens"] == 7
    got, want = run(after.model, inputs)[0], run(encoder(), inputs)[0]
    assert np.isfinite(got).all()
    assert_close(got[mask != 0], want[mask != 0])


def test_the_last_token_alone():
    before = encoder("float[n, s, 320] y", "y = MatMul(states, w1)")
    after = optimise(before, *lossy("last_token")).model
    assert after.graph.output[0].type.tensor_type.shape.dim[1].dim_value == 1
    assert_close(session(after).run(None, TOKENS)[0], run(before, TOKENS)[0][:, -1:])


def test_a_check_of_lossy_rules_tells_the_error_and_takes_a_tolerance(tmp_path):
    onnx.save(encoder(), tmp_path / "in.onnx")
    command = ["opt", tmp_path / "in.onnx", "-o", tmp_path / "out.onnx", *lossy("to_int8"), "--check"]
    for name, array in TOKENS.items():
        np.save(tmp_path / name, array)
        command += ["--input", f"{name}={tmp_path / name}.npy"]
    refused = regraft(*command, "--tolerance", 1e-5, status=1).stderr
    assert "the lossy rule `int8_rows`" in refused
    assert not (tmp_path / "out.onnx").exists()
    told = re.search(r"`y` is off by (\S+) of", regraft(*command, "--tolerance", 0.05).stderr)
    want, got = run(encoder(), TOKENS)[0], run(onnx.load(tmp_path / "out.onnx"), TOKENS)[0]
    assert told[0] in refused
    assert float(told[1]) == pytest.approx(np.abs(want - got).max() / np.abs(want).max(), rel=0.1)
