"""Weights in files of their own, and faults while writing."""

import os
import resource
import signal
import subprocess

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from tests.harness import REGRAFT, assert_equivalent, load, regraft

SIZE = 4096
SOURCE = f"""<ir_version: 9, opset_import: ["" : 18]>
    g (float[{SIZE}] x) => (float[{SIZE}] y) {{ s = Add(x, a) t = Sin(s) y = Mul(t, b) }}"""


def weights(name, seed):
    return numpy_helper.from_array(np.random.default_rng(seed).random(SIZE, np.float32), name)


def example():
    model = load(SOURCE)
    model.graph.initializer.extend([weights("unread", 0), weights("a", 1), weights("b", 2)])
    return model


def save(model, path):
    location = path.name + ".data"
    onnx.save(model, path, save_as_external_data=True, location=location, convert_attribute=True)
    return path


def refer_to(path, **entries):
    model = onnx.load(path, load_external_data=False)
    for tensor in model.graph.initializer:
        for entry in tensor.external_data:
            entry.value = entries.get(entry.key, entry.value)
    path.write_bytes(model.SerializeToString())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in").mkdir()
    return save(example(), tmp_path / "in/m.onnx")


def test_external_data_stays_external_and_repeats(source, tmp_path):
    (tmp_path / "out").mkdir()
    target = tmp_path / "out/n.onnx"
    regraft("opt", source, "-o", target)
    first = contents(target.parent)
    assert set(first) == {"n.onnx", "n.onnx.data"}
    assert len(first["n.onnx.data"]) == 2 * 4 * SIZE
    assert_equivalent(example(), onnx.load(target))
    regraft("opt", source, "-o", target)
    assert contents(target.parent) == first


def test_writing_over_the_input_harms_no_model_that_shares_its_data(source):
    twin = source.with_name("twin.onnx")
    twin.write_bytes(source.read_bytes())
    regraft("opt", source, "-o", source)
    assert set(contents(source.parent)) == {"m.onnx", "m.onnx.data", "m.onnx.1.data", "twin.onnx"}
    assert_equivalent(example(), onnx.load(source))
    assert_equivalent(example(), onnx.load(twin))


def test_carried_attributes_take_their_external_data_along(tmp_path):
    model = load('<ir_version: 9, opset_import: ["my" : 1]> g () => (float y) { y = my.Op() }')
    model.graph.node[0].attribute.append(helper.make_attribute("list", [weights("w", 0)]))
    source = save(model, tmp_path / "m.onnx")
    regraft("opt", source, "-o", tmp_path / "n.onnx")
    (tmp_path / "m.onnx.data").unlink()
    assert list(onnx.load(tmp_path / "n.onnx").graph.node[0].attribute[0].tensors) == [weights("w", 0)]


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("room", [0, 100, 1000, 20_000])
def test_a_full_disk_or_a_kill_leaves_the_old_model(source, room, killed):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    before = contents(source.parent)
    status = -signal.SIGXFSZ if killed else 1
    done = regraft("opt", source, "-o", source, status=status, preexec_fn=limit_files)
    assert killed or "File too large" in done.stderr
    assert contents(source.parent) == before


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"location": "absent"}, "absent: No such file"),
        ({"location": "../outside"}, "outside the model's folder"),
        ({"location": "link"}, "outside the model's folder"),
        ({"location": "pointer"}, "Git LFS pointer"),
        ({"location": ""}, "has no file"),
        ({"location": "."}, "it is a folder"),
        ({"offset": "40000"}, "too short"),
        ({"offset": str(2**64 - 1)}, "too short"),
        ({"offset": "-1"}, "the offset of its external data is `-1`"),
        ({"length": "8"}, "it needs 16384 bytes, but its external data has 8"),
    ],
)
def test_faulty_references_are_refused(source, tmp_path, entries, message):
    (tmp_path / "outside").write_bytes(bytes(3 * 4 * SIZE))
    source.with_name("link").symlink_to(tmp_path / "outside")
    source.with_name("pointer").write_text("version https://git-lfs.github.com/spec/v1\n")
    refer_to(source, **entries)
    error = regraft("opt", source, "-o", tmp_path / "out.onnx", status=1).stderr
    assert "m.onnx: the tensor `unread`: " in error
    assert message in error
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize("deduplicated", [False, True])
def test_a_hugging_face_cache_is_read_through_its_links(source, tmp_path, deduplicated):
    snapshot = tmp_path / "hub/models--owner--name/snapshots/revision/onnx"
    snapshot.mkdir(parents=True)
    blobs = source.parent.rename(tmp_path / "hub/models--owner--name/blobs")
    for blob in list(blobs.iterdir()):
        (snapshot / blob.name).symlink_to(f"../../../blobs/hash{blob.suffix}")
        blob.rename(blobs / f"hash{blob.suffix}")
    if deduplicated:
        (tmp_path / "hub/blobs/ab").mkdir(parents=True)
        (tmp_path / "hub/blobs/.huggingface-shared-blobs").write_text("1")
        (blobs / "hash.data").rename(tmp_path / "hub/blobs/ab/abcd")
        (blobs / "hash.data").symlink_to("../../blobs/ab/abcd")
    regraft("opt", snapshot / "m.onnx", "-o", tmp_path / "out.onnx")
    assert_equivalent(example(), onnx.load(tmp_path / "out.onnx"))


def test_a_pipe_gets_the_weights_inside_the_model(source, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with subprocess.Popen([REGRAFT, "opt", source, "-o", pipe], stdout=subprocess.DEVNULL):
        model = onnx.load_from_string(pipe.read_bytes())
    assert_equivalent(example(), model)


def test_new_weights_get_the_permissions_of_the_model_and_are_named(tmp_path):
    path = save(example(), tmp_path / "model.onnx")
    path.chmod(0o600)
    summary = regraft("opt", path, "-o", path).stdout
    assert (tmp_path / "model.onnx.1.data").stat().st_mode & 0o777 == 0o600
    assert f"the weights are in {path}.1.data" in summary
    assert f"no longer uses {path}.data" in summary


def test_a_link_to_an_open_descriptor_is_written_through(tmp_path):
    onnx.save(example(), tmp_path / "in.onnx")
    with (tmp_path / "open.onnx").open("wb") as file:
        (tmp_path / "link").symlink_to(f"/proc/self/fd/{file.fileno()}")
        regraft("opt", tmp_path / "in.onnx", "-o", tmp_path / "link", pass_fds=[file.fileno()])
    assert (tmp_path / "link").is_symlink()
    assert_equivalent(example(), onnx.load(tmp_path / "open.onnx"))
