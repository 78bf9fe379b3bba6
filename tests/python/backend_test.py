"""Running on the backend with NumPy arrays."""

from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
import regraft

from tests.harness import ROOT, assert_close, load, session

MODEL = load("""<ir_version: 8, opset_import: ["": 17]>
    g (float[n, 4] x, int64[1] size) => (float[n, 4] y, float[m] z)
    { a = Exp(x) y = Add(a, x) z = Reshape(y, size) }""")
X = np.arange(12, dtype=np.float32).reshape(4, 3).T / 10
INPUTS = {"x": X, "size": np.array([12])}
EXPECTED = session(MODEL).run(None, INPUTS)


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("REGRAFT_CACHE", str(tmp_path_factory.getbasetemp() / "kernels"))


@pytest.mark.parametrize("device", ["host", "reference"])
def test_run(device):
    outputs = regraft.run(MODEL, INPUTS, device=device)
    assert_close([outputs["y"], outputs["z"]], EXPECTED)
    assert outputs["y"].flags.writeable


def test_a_session_serves_threads_and_refuses_other_shapes():
    size = np.array([12])
    compiled = regraft.Session(MODEL, {"x": X, "size": size}, device="host")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda scale: compiled.run(INPUTS | {"x": X * scale})["y"], range(8)))
    assert_close(results, [np.exp(X * scale) + X * scale for scale in range(8)])
    size[0] = 6
    for wrong in {"size": size}, {"x": X[:2]}, {"x": X.astype(np.float64)}, {"other": X}:
        with pytest.raises(regraft.Error, match=f"`{next(iter(wrong))}`"):
            compiled.run(INPUTS | wrong)


def test_a_compiled_folder_runs(tmp_path):
    regraft.compile(MODEL, tmp_path / "out", arch="host", inputs=INPUTS)
    assert_close(list(regraft.Session(tmp_path / "out").run(INPUTS).values()), EXPECTED)
    with pytest.raises(regraft.Error, match="compiled already"):
        regraft.Session(tmp_path / "out", dims={"n": 3})


def test_fp8_arrays(tmp_path):
    model = ROOT / "examples/fp8_classifier.onnxtxt"
    random = np.random.default_rng(0)
    inputs = {
        "features": random.normal(size=(64, 16)).astype(ml_dtypes.float8_e4m3fn),
        "gains": random.normal(size=16).astype(ml_dtypes.float8_e4m3fn),
        "labels": random.integers(16, size=64),
    }
    scores = regraft.run(model, inputs, device="host")["scores"]
    assert scores.any()
    assert_close(scores, regraft.run(model, inputs, device="reference")["scores"], 0)
    regraft.compile(model, tmp_path / "out", arch="gfx942")
    assert (tmp_path / "out/kernels.hsaco").exists()


CACHE = load("""<ir_version: 10, opset_import: ["": 23]>
    g (float[b, 4, n, 16] q, float[b, 2, n, 16] k, float[b, 2, m, 16] past_k, float[b, 2, m, 16] past_v, float[b] old)
    => (float[b, 4, n, 16] y, float[b, 2, t, 16] present_k, float[b, 2, t, 16] present_v, float[b] new)
    <int64[3] axes = {1, 2, 3}> {
        v = Neg(k)  y, present_k, present_v = Attention<is_causal = 1>(q, k, v, "", past_k, past_v)
        sum = ReduceMean<keepdims = 0>(y, axes)  new = Add(old, sum) }""")


def test_bound_outputs_are_the_next_inputs():
    compiled = regraft.Session(CACHE, device="host", dims={"n": (1, 300)}, bind={"present_*": "past_*", "new": "old"})
    peer, random = session(CACHE), np.random.default_rng(0)
    for batch, lengths in (2, [3, 1, 1, 250, 1, 1, 1]), (1, [1, 2]):  # The cache outgrows its first room.
        compiled.reset()
        empty = np.zeros((batch, 2, 0, 16), np.float32)
        state = {"past_k": empty, "past_v": empty, "old": np.zeros(batch, np.float32)}
        for length in lengths:
            inputs = {
                name: random.standard_normal((batch, heads, length, 16), np.float32)
                for name, heads in [("q", 4), ("k", 2)]
            }
            y, *kept = peer.run(None, inputs | state)
            state = dict(zip(state, kept, strict=True))
            assert_close(list(compiled.run(inputs).values()), [y])
            with pytest.raises(regraft.Error, match="`n` is 301, but the program was compiled for 1 to 300"):
                compiled.run({name: array[:, :, :1].repeat(301, 2) for name, array in inputs.items()})
        assert_close([compiled.state(name) for name in ("present_k", "past_v", "new")], kept)
    halved = {name: value / 2 for name, value in state.items()}
    assert_close(compiled.run(inputs | halved)["y"], peer.run(None, inputs | halved)[0])


@pytest.mark.parametrize(
    ("bind", "message"),
    [
        ({"later_*": "past_*"}, "no output `later_"),
        ({"present_*": "earlier_*"}, "no input `earlier_k`"),
        ({"y": "past_k"}, "cannot be bound to `past_k`"),
        ({"present_k": "past_k", "present_v": "past_k"}, "bound twice"),
    ],
)
def test_a_binding_that_does_not_fit_is_refused(bind, message):
    with pytest.raises(regraft.Error, match=message):
        regraft.Session(CACHE, device="host", bind=bind)


def test_outputs_on_the_device_outlast_later_runs_and_their_session():
    compiled = regraft.Session(MODEL, {"size": np.array([-1])}, device="host")
    first = compiled.run_on_device({"x": X})["y"]
    shared = np.from_dlpack(first)
    second = compiled.run_on_device({"x": first})["y"]
    assert (second.shape, second.dtype) == ((3, 4), "f32")
    del compiled, first
    assert_close([shared, second.numpy()], [EXPECTED[0], np.exp(EXPECTED[0]) + EXPECTED[0]])
