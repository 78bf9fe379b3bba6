"""A bad file gets one message with its name and the cause, and the output that was there before stays."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.harness import load, optimise, regraft

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


def model(body="y = Add(x, w)", opset=18, functions=""):
    return load(f"""<ir_version: 9, opset_import: ["": {opset}, "my": 1]>
        g (float[2] x) => (float[2] y) <float[2] w = {{1, 2}}> {{ {body} }} {functions}""")


def binary(*arguments, **options):
    return model(*arguments, **options).SerializeToString()


def with_weight(**fields):
    changed = model()
    changed.graph.initializer[0].CopyFrom(onnx.TensorProto(name="w", data_type=1, dims=[2], **fields))
    return changed.SerializeToString()


def external(location):
    return with_weight(data_location=1, external_data=[{"key": "location", "value": location}])


def function(name, callee):
    return f'<domain: "my", opset_import: ["my": 1]> {name} (a) => (b) {{ b = my.{callee}(a) }}'


def with_damaged_output():
    changed = model()
    changed.graph.output[0].type.tensor_type.shape.dim[0].dim_param = "size"
    return changed.SerializeToString().replace(b"\x12\x04size", b"\x12\x7fsize")


MODELS = {
    "empty": (b"", "the file is empty"),
    "truncated": (binary()[:40], "truncated"),
    "damaged output type": (with_damaged_output(), "damaged"),
    "pointer": (POINTER, "Git LFS pointer"),
    "missing data": (external("absent.data"), "absent.data: No such file"),
    "short data": (external("short.data"), "short.data is too short"),
    "data outside": (external("../outside.data"), "outside the model's folder"),
    "data by a link": (external("link.data"), "outside the model's folder"),
    "data by a linked folder": (external("up/outside.data"), "outside the model's folder"),
    "cycle": (binary("y = Neg(z) z = Neg(y)"), "cycle"),
    "undefined": (binary("y = Neg(ghost)"), "`ghost` is read but never defined"),
    "defined twice": (binary("y = Neg(x) y = Abs(x)"), "`y` is defined twice"),
    "too few bytes": (with_weight(raw_data=bytes(4)), "needs 8 bytes, but has 4"),
    "too many numbers": (with_weight(float_data=[1, 2, 3]), "needs 8 bytes, but has 12"),
    "recursive": (binary("y = my.F(x)", functions=function("F", "G") + function("G", "F")), "`F` calls itself"),
}


def refusal(folder, source, *options):
    (folder / "out.onnx").write_bytes(b"earlier")
    before = sorted(folder.iterdir())
    done = regraft("opt", source, "-o", folder / "out.onnx", *options, status=1)
    assert (folder / "out.onnx").read_bytes() == b"earlier"
    assert sorted(folder.iterdir()) == before
    assert done.stdout == ""
    return done.stderr


@pytest.mark.parametrize("case", MODELS)
def test_models(tmp_path, case):
    contents, cause = MODELS[case]
    folder = tmp_path / "model"
    folder.mkdir()
    (tmp_path / "outside.data").write_bytes(bytes(8))
    (folder / "short.data").write_bytes(bytes(7))
    (folder / "link.data").symlink_to("../outside.data")
    (folder / "up").symlink_to("..")
    (folder / "bad.onnx").write_bytes(contents)
    [message] = refusal(folder, folder / "bad.onnx").splitlines()
    assert message.startswith(f"regraft: {folder / 'bad.onnx'}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("contents", "cause"),
    [(b"", "the file is empty"), (POINTER, "Git LFS pointer"), (b"<ir_version: 9> g (float[", "cannot parse")],
)
def test_models_as_text(tmp_path, contents, cause):
    (tmp_path / "bad.onnxtxt").write_bytes(contents)
    message = refusal(tmp_path, tmp_path / "bad.onnxtxt")
    assert "bad.onnxtxt: " in message
    assert cause in message


def test_an_absolute_path_to_data_is_refused(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "outside.data").write_bytes(bytes(8))
    (tmp_path / "model/bad.onnx").write_bytes(external(str(tmp_path / "outside.data")))
    assert "outside the model's folder" in refusal(tmp_path, tmp_path / "model/bad.onnx")


@pytest.mark.parametrize(
    ("target", "is_read"),
    [("models--a--b/blobs/hash", True), ("models--a--other/blobs/hash", False), ("token", False)],
)
def test_a_cache_link_may_lead_only_to_its_own_blobs(tmp_path, target, is_read):
    snapshot = tmp_path / "models--a--b/snapshots/revision"
    snapshot.mkdir(parents=True)
    (tmp_path / target).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / target).write_bytes(np.float32([3, 4]).tobytes())
    (snapshot / "w.data").symlink_to(f"../../../{target}")
    (snapshot / "m.onnx").write_bytes(external("w.data"))
    if is_read:
        assert list(numpy_helper.to_array(optimise(snapshot / "m.onnx").model.graph.initializer[0])) == [3, 4]
    else:
        assert "outside the model's folder" in refusal(tmp_path, snapshot / "m.onnx")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"use onnx; exact rule r { Neg(x) =>", "expected an expression, found"),
        (POINTER, "expected a declaration, found `version`"),
        (b"use other;", "`bad.rules` imports this file in turn"),
        (b"fn f(a: int) -> int = g(a); fn g(a: int) -> int = f(a);", "`f` calls itself"),
        (b"fn f() -> int = 1; fn f() -> int = 2;", "`f` is declared twice"),
        (b"fn f() -> int = ghost;", "`ghost` is not bound"),
    ],
)
def test_rule_files(tmp_path, contents, cause):
    onnx.save(model(), tmp_path / "m.onnx")
    (tmp_path / "other.rules").write_text("use bad;")
    (tmp_path / "bad.rules").write_bytes(contents)
    message = refusal(tmp_path, tmp_path / "m.onnx", "--rules", tmp_path / "bad.rules")
    assert "bad.rules" in message
    assert cause in message


def test_the_operators_of_a_newer_opset_pass_through():
    source = model("a = Identity(x) b = Neg(a) c = Neg(a) d = Future<level = 3>(b, c) y = Add(d, w)", opset=99)
    for node in source.graph.node:
        node.ClearField("domain")
    result = optimise(source).model
    assert list(result.graph.node) == list(source.graph.node)
    assert list(result.opset_import) == list(source.opset_import)
