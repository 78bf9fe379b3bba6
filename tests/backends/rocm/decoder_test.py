"""A decoder's step, with its layers written out as PyTorch exports Llama's."""

import re

import numpy as np
import pytest
from onnx import numpy_helper

from tests.backends.rocm.amd.emulator import Emulated
from tests.backends.rocm.cases import FEW_DEVICES, GPU, Case, run_at_sizes
from tests.harness import assert_close, load, session

WIDTH, HEADS, SHARED, INNER = 256, 4, 2, 768
MODEL = f"""<ir_version: 10, opset_import: ["": 18]> step (
    float[b, n, {WIDTH}] x, float[n, 64] cos, float[n, 64] sin, bool[b, 1, n, t] mask,
    float[b, {SHARED}, m, 64] past_k, float[b, {SHARED}, m, 64] past_v
) => (float[b, n, {WIDTH}] y, present_k, present_v)
<float two = {{2}}, float tiny = {{1e-5}}, float eighth = {{0.125}}, float zero = {{0}}, float low = {{-1e30}},
 int64[1] last = {{-1}}, int64[1] third = {{2}}, int64[4] heads = {{0, 0, -1, 64}}, int64[3] joined = {{0, 0, -1}},
 int64[5] group = {{1, 1, {HEADS // SHARED}, 1, 1}}, int64[4] all_heads = {{0, {HEADS}, -1, 64}}> {{
    {{norm:a,x}}  {{heads:q}}  {{heads:k}}  {{heads:v}}  {{turn:q}}  {{turn:k}}
    present_k = Concat<axis = 2>(past_k, k_turned)  present_v = Concat<axis = 2>(past_v, v)  {{repeat:k}}  {{repeat:v}}
    keys = Transpose<perm = [0, 1, 3, 2]>(k_all)  scaled = Mul(q_turned, eighth)  scores = MatMul(scaled, keys)
    bias = Where(mask, zero, low)  masked = Add(scores, bias)  weights = Softmax(masked)  mixed = MatMul(weights, v_all)
    back = Transpose<perm = [0, 2, 1, 3]>(mixed)  row = Reshape(back, joined)  out = MatMul(row, w_o)  mid = Add(x, out)
    {{norm:f,mid}}  gate = MatMul(f, w_gate)  up = MatMul(f, w_up)  open = Sigmoid(gate)  silu = Mul(gate, open)
    inner = Mul(silu, up)  down = MatMul(inner, w_down)  y = Add(mid, down) }}"""
PARTS = {
    "norm": """@2 = Pow(#, two)  @3 = ReduceMean(@2, last)  @4 = Add(@3, tiny)  @5 = Sqrt(@4)
        @6 = Div(#, @5)  @ = Mul(w_@, @6)""",
    "heads": "@1 = MatMul(a, w_@)  @2 = Reshape(@1, heads)  @ = Transpose<perm = [0, 2, 1, 3]>(@2)",
    "turn": """@3, @4 = Split<axis = 3, num_outputs = 2>(@)  @5 = Neg(@4)  @6 = Concat<axis = 3>(@5, @3)
        @7 = Mul(@, cos)  @8 = Mul(@6, sin)  @_turned = Add(@7, @8)""",
    "repeat": "@10 = Unsqueeze(present_@, third)  @11 = Expand(@10, group)  @_all = Reshape(@11, all_heads)",
}
WEIGHTS = {"a": [WIDTH], "f": [WIDTH], "q": [WIDTH, WIDTH], "o": [WIDTH, WIDTH], "down": [INNER, WIDTH]}
WEIGHTS |= {"k": [WIDTH, 64 * SHARED], "v": [WIDTH, 64 * SHARED], "gate": [WIDTH, INNER], "up": [WIDTH, INNER]}
BIND = ["--bind", "step/present_*=step/past_*"]


def decoder():
    def write_out(found):
        part, name, source = found.groups("")
        return PARTS[part].replace("@", name).replace("#", source)

    model = load(re.sub(r"\{(\w+):(\w+)(?:,(\w+))?\}", write_out, MODEL))
    random = np.random.default_rng(0)
    for name, shape in WEIGHTS.items():
        weight = random.standard_normal(shape, np.float32) / np.float32(16 if len(shape) == 2 else 1)
        model.graph.initializer.append(numpy_helper.from_array(weight, f"w_{name}"))
    return model


def step(model, batch, new, past):
    random = np.random.default_rng(past)
    x, cos, sin, keys, values = (
        random.standard_normal(shape, np.float32)
        for shape in [(batch, new, WIDTH), (new, 64), (new, 64), *[(batch, SHARED, past, 64)] * 2]
    )
    mask = np.tri(new, past + new, past, bool)[None, None].repeat(batch, 0)
    return Case("step", model, [x, cos, sin, mask, keys, values])


def test_prompts_and_steps_match_onnx_runtime():
    model = decoder()
    cases = [step(model, *sizes) for sizes in [(1, 1, 0), (1, 19, 0), (3, 1, 70), (2, 2, 255), (1, 1, 600)]]
    names = [value.name for value in model.graph.input]
    for results in run_at_sizes([[case] for case in cases], FEW_DEVICES, *BIND):
        for case, [outputs] in zip(cases, results, strict=True):
            assert_close(outputs, session(model).run(None, dict(zip(names, case.inputs, strict=True))))


@pytest.mark.skipif(GPU is not None, reason="only the emulator counts")
def test_a_step_reads_little_but_its_weights_and_its_cache():
    case = step(decoder(), 1, 1, 511)
    [[results]] = run_at_sizes([[case]], [Emulated("gfx942")], *BIND)
    least = sum(4 * np.prod(shape) for shape in WEIGHTS.values()) + case.inputs[-1].nbytes * 2
    assert results.counts["launches"] <= 7
    assert results.counts["global_bytes"] <= 1.15 * least, [
        (launch.kernel, launch.counts) for launch in results.launches
    ]
