"""Fused attention: its results, and the forms that are recognised."""

import numpy as np
import pytest

from tests.backends.rocm.amd.emulator import Emulated
from tests.backends.rocm.cases import DEVICES, run, text_case
from tests.backends.rocm.kernels_test import assert_like_reference, compiled
from tests.backends.rocm.products_test import check, kinds, planned


def attention(element, heads, shared, queries, keys, width, options="", *, mask="", values=None):
    values = values or width
    return f"""({element}[1,{heads},{queries},{width}] q, {element}[1,{shared},{keys},{width}] k,
        {element}[1,{shared},{keys},{values}] v {f", {mask} mask" if mask else ""})
        => ({element}[1,{heads},{queries},{values}] y) {{
        y = Attention{f"<{options}>" if options else ""}(q, k, v {", mask" if mask else ""}) }}"""


STANDARD = {
    "whole tiles": attention("float16", 2, 2, 128, 128, 64),
    "odd sizes": attention("float16", 2, 1, 37, 71, 20, values=9),
    "causal": attention("float16", 4, 2, 192, 192, 32, "is_causal = 1"),
    "causal, with heads that share a tile": attention("bfloat16", 6, 2, 50, 50, 48, "is_causal = 1"),
    "causal, with more keys": attention("float", 2, 1, 20, 150, 16, "is_causal = 1"),
    "a bias": attention("float16", 2, 2, 40, 72, 32, mask="float16[2,40,72]"),
    "a mask and a cap": attention("float", 2, 1, 24, 90, 24, "softcap = 2.0", mask="bool[24,90]"),
    "a head of 80": attention("float16", 1, 1, 70, 70, 80),
    "a head of 256": attention("float16", 1, 1, 40, 70, 256),
    "a head of 256 in f32": attention("float", 1, 1, 20, 40, 256),
    "one query": attention("float16", 6, 2, 1, 1500, 64),
    "causal, with keys that are split": attention("float16", 1, 1, 40, 900, 16, "is_causal = 1"),
    "one query with a mask": attention("float", 2, 1, 1, 700, 16, mask="bool[1,700]"),
    "joined heads and a cache": """(float16[2,5,64] q, float16[2,5,32] k, float16[2,5,32] v, float16[2,2,300,16] a,
        float16[2,2,300,16] b) => (float16[2,5,64] y, float16[2,2,305,16] c, float16[2,2,305,16] d) {
        y, c, d = Attention<q_num_heads = 4, kv_num_heads = 2, is_causal = 1>(q, k, v, "", a, b) }""",
}


def written_out(queries, keys, body, inputs=""):
    return f"""(float[2,3,{queries},16] q, float[2,3,{keys},16] k, float[2,3,{keys},16] v {inputs})
        => (float[?,?,?,?] y) <float zero = {{0}}, float four = {{4}}, float lowest = {{-3.4028235e38}},
        int64[3] flat = {{6, -1, 16}}, int64[4] heads = {{2, 3, {queries}, -1}},
        int64[3] rows = {{6, {queries}, -1}}> {{
        t = Transpose<perm = [0, 1, 3, 2]>(k)  {body} }}"""


ZEROED = "p = MatMul(q, t)  s = Add(p, mask)  w = Softmax(s)  n = IsNaN(w)  z = Where(n, zero, w)  y = MatMul(z, v)"
WRITTEN_OUT = {
    "zeroed rows": written_out(24, 40, ZEROED, ", float[2,1,24,40] mask"),
    "heads in the batch, as in wav2vec2": written_out(
        24,
        40,
        """a = Reshape(q, flat)  b = Reshape(k, flat)  c = Reshape(v, flat)  u = Transpose<perm = [0, 2, 1]>(b)
        p = MatMul(a, u)  h = Reshape(p, heads)  m = Add(h, mask)  s = Reshape(m, rows)  w = Softmax(s)
        o = MatMul(w, c)  y = Reshape(o, heads)""",
        ", float[2,1,1,40] mask",
    ),
    "relative positions and a filled mask, as in DeBERTa": written_out(
        24,
        24,
        """p = MatMul(q, t)  r = GatherElements<axis = 3>(table, places)  d = Div(r, four)  a = Add(p, d)
        s = Where(mask, lowest, a)  w = Softmax(s)  y = MatMul(w, v)""",
        ", float[2,3,24,8] table, int64[2,3,24,24] places, bool[2,1,24,24] mask",
    ),
    "values that the batch shares": written_out(
        24, 40, "p = MatMul(q, t)  w = Softmax(p)  y = MatMul(w, shared)", ", float[40,8] shared"
    ),
    "scores from no product": written_out(24, 40, "w = Softmax(s)  y = MatMul(w, v)", ", float[2,3,24,40] s"),
}


def test_the_standard_operator_matches_the_reference():
    assert_like_reference([text_case(name, text) for name, text in STANDARD.items()], check)


def test_written_out_forms_match_the_reference():
    assert_like_reference([text_case(name, text, opset=20) for name, text in WRITTEN_OUT.items()], check)


@pytest.mark.parametrize("name", WRITTEN_OUT)
def test_a_written_out_form_is_one_kernel(name, tmp_path):
    plan, _ = compiled(tmp_path, WRITTEN_OUT[name], opset=20)
    assert [step["launch"]["kernel"] for step in plan["steps"]] == ["attention_0"]


@pytest.mark.parametrize("queries", [1, 24])
@pytest.mark.parametrize("body", [ZEROED, "p = MatMul(q, t)  s = Add(p, mask)  w = Softmax(s)  y = MatMul(w, v)"])
def test_rows_that_are_hidden_or_not_finite_match_the_reference(queries, body):
    keys = 600
    case = text_case("case", written_out(queries, keys, body, f", float[2,3,{queries},{keys}] mask"), opset=20)
    mask = case.inputs[3]
    mask[0, 0], mask[0, 1], mask[0, 2, :, :500] = -np.inf, np.finfo(np.float32).min, -np.inf
    mask[1, 0, :, 300], mask[1, 1, :, 599], mask[1, 2, :, 100:] = np.nan, np.inf, np.finfo(np.float32).min
    with np.errstate(invalid="ignore"):
        assert_like_reference([case], check)


@pytest.mark.parametrize(("queries", "keys"), [(24, 40), (2, 900)])
def test_the_standard_operator_gives_zero_for_a_hidden_row_and_keeps_nan(queries, keys):
    case = text_case("case", attention("float", 2, 2, queries, keys, 16, mask=f"float[{queries},{keys}]"))
    case.inputs[3][0], case.inputs[3][1, 7] = -np.inf, np.nan
    for [[actual]] in run([case], DEVICES):
        assert (actual[:, :, 0] == 0).all()
        assert np.isnan(actual[:, :, 1]).all()
        assert np.isfinite(actual[:, :, 2:]).all()


def test_windows_and_lengths_place_the_diagonal():
    text = """(float[2,1,20,16] q, float[2,1,50,16] k, float[2,1,50,16] v, int64[2] n) => (float[2,1,20,16] y) {
        y = Attention<is_causal = 1, left_window_size = 6>(q, k, v, "", "", "", n) }"""
    case = text_case("case", text, opset=25)
    q, k, v, lengths = case.inputs
    lengths[:] = 50, 31
    distances = np.arange(50) - np.arange(20)[:, None] - (lengths - 20).reshape(2, 1, 1, 1)
    weights = np.exp(q @ k.swapaxes(2, 3) / 4) * ((distances <= 0) & (distances >= -6))
    for [[actual]] in run([case], DEVICES):
        check(actual, weights / weights.sum(-1, keepdims=True) @ v)


def test_causal_attention_is_one_launch_that_stores_no_scores():
    [results] = run(
        [text_case("case", attention("float16", 4, 2, 512, 512, 64, "is_causal = 1"))], [Emulated("gfx942")]
    )
    assert results.counts["launches"] == 1
    assert results.counts["global_bytes"] < 6e6
    assert 0 < results.counts["matrix_macs"] < 0.7 * 2 * 4 * 512 * 512 * 64


def test_a_mask_of_truth_values_is_read_as_it_is(tmp_path):
    text = attention("float16", 8, 8, 64, 64, 32, mask="bool[64,64]")
    assert kinds(planned(tmp_path, text, "host")[0]) == ["attention"]


@pytest.mark.parametrize("heads", [8, 64])
def test_one_query_shares_its_keys_among_blocks(heads, tmp_path):
    plan, _ = planned(tmp_path, attention("float16", heads, 2, 1, 4096, 64), "gfx942")
    assert kinds(plan) == ["attention", "map"]
    assert plan["steps"][0]["launch"]["blocks"] >= 32


def test_many_slight_weights_add_up():
    """Beside one key with a score of 11, each of the others has a weight that is subnormal in f16."""
    case = text_case("case", attention("float16", 1, 1, 32, 2048, 16, "scale = 1.0"))
    queries, keys, values = (np.zeros_like(array) for array in case.inputs)
    queries[..., 0], keys[:, :, 0, 0], values[:, :, 1:] = 1, 11, 1
    case.inputs = [queries, keys, values]
    assert_like_reference([case], check)
