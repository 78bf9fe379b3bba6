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
