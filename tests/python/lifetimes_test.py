"""What outlasts a call: files that change afterwards, threads at exit, and work that is interrupted."""

import signal
import subprocess
import sys

import numpy as np
import onnx
import pytest
import regraft

from tests.harness import load
from tests.packaging.user import write_pnnx_model

HEADER = '<ir_version: 8, opset_import: ["": 17]>'
WEIGHTS = np.arange(4096, dtype=np.float32)


def save_model(path, inputs="float[4096] x", **options):
    model = load(HEADER + f"g ({inputs}) => (float[4096] y) {{ y = Add(x, w) }}")
    model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHTS, "w"))
    onnx.save(model, path, **options)
    return path


def spoil(folder):
    """In place, as `open(path, "wb")` would change them, but with no risk of a signal."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("r+b") as file:
                file.write(bytes(path.stat().st_size))


@pytest.mark.parametrize("external", [False, True])
def test_a_graph_owns_its_weights(external, tmp_path):
    graph = regraft.load(save_model(tmp_path / "m.onnx", save_as_external_data=external))
    before = graph.to_bytes()
    spoil(tmp_path)
    assert graph.to_bytes() == before


def test_a_pnnx_graph_owns_its_weights(tmp_path):
    write_pnnx_model(tmp_path)
    (output,) = regraft.load(tmp_path / "m.pnnx.param").outputs.values()
    spoil(tmp_path)
    assert output.constant.tobytes() == b"1234"


def test_what_an_extern_fn_keeps_owns_its_weights(tmp_path):
    kept = []
    text = "use onnx; extern fn see(w: tensor) -> bool; exact rule r { Add(x, const w) where see(w) => Add(w, x); }"
    regraft.optimize(
        save_model(tmp_path / "m.onnx"), regraft.Rules(text, externs={"see": lambda w: bool(kept.append(w))})
    )
    spoil(tmp_path)
    assert (kept[0] == WEIGHTS).all()


@pytest.mark.parametrize("name", ["m.onnx", "compiled"])
def test_a_session_owns_the_defaults_of_its_inputs(name, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("REGRAFT_CACHE", str(tmp_path_factory.getbasetemp() / "kernels"))
    regraft.compile(save_model(tmp_path / "m.onnx", "float[4096] x, float[4096] w"), tmp_path / "compiled", arch="host")
    session = regraft.Session(tmp_path / name, device="host")
    spoil(tmp_path)
    session.run({"x": WEIGHTS, "w": -WEIGHTS})
    assert (session.run({"x": WEIGHTS})["y"] == 2 * WEIGHTS).all()


@pytest.mark.parametrize(
    "work",
    [
        "regraft.optimize(data)",
        "regraft.load(data).rewrite(listener=lambda change: time.sleep(0.001))",
        "regraft.load(data).evaluate({'x': [1.0]})",
        "regraft.verify(regraft.Rules(TEXT, externs={'f': lambda x: not time.sleep(0.001)}), z3=None)",
    ],
)
def test_python_can_exit_while_a_daemon_thread_works(work):
    data = load(HEADER + "g (double[1] x) => (double[1] y) { a = Identity(x) y = Neg(a) }").SerializeToString()
    script = f"""if True:
        import regraft, threading, time
        TEXT = "use onnx; extern fn f(x: value) -> bool; exact rule r {{ Identity(x) where f(x) => x; }}"
        data = {data!r}
        class Slow:
            def __del__(self, sleep=time.sleep): sleep(0.05)
        def loop():
            while True: {work}
        threading.Thread(target=loop, daemon=True).start()
        time.sleep(0.3)
        time.at_exit = Slow()  # It lets the thread ask for the GIL once Python has begun to exit."""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_signal_stops_a_long_evaluation():
    model = load(f"""{HEADER} g (float[1] x) => (float[1] y) <int64 n = {{{2**62}}}, bool c = {{1}}> {{
        y = Loop(n, c, x) <body = b (int64 i, bool k, float[1] a) => (bool k2, float[1] a2)
                                  {{ k2 = Identity(k) a2 = Sin(a) }}> }}""")
    inputs = {"x": np.ones(1, np.float32)}
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            regraft.run(model, inputs, device="reference")
    finally:
        signal.signal(signal.SIGALRM, previous)
