"""At whichever step of writing the program is killed or the disk fills up, the output is the old model or the new."""

import itertools
import shutil
import subprocess
import zipfile

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.fuzz.system_calls import FSYNC, RENAMES, calls_of, run_with_fault
from tests.harness import REGRAFT, load, regraft

SOURCE = """<ir_version: 9, opset_import: ["": 18]>
    g (float[4096] x) => (float[4096] y) { n = Neg(a) s = Add(x, n) t = Sin(s) y = Mul(t, b) }"""


def save(path, seed, is_external):
    model = load(SOURCE)
    random = np.random.default_rng(seed)
    model.graph.initializer.extend(numpy_helper.from_array(random.random(4096, np.float32), name) for name in "ab")
    onnx.save(model, path, save_as_external_data=is_external, location=path.name + ".data")


def meaning(path):
    graph = onnx.load(path).graph
    return [node.op_type for node in graph.node], [tensor.raw_data for tensor in graph.initializer]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("is_kill", [False, True], ids=["full disk", "kill"])
@pytest.mark.parametrize("is_external", [False, True], ids=["one file", "external data"])
@pytest.mark.parametrize("output", ["in.onnx", "other.onnx"])
def test_every_step(tmp_path, output, is_external, is_kill):
    start, folder = tmp_path / "start", tmp_path / "work"
    start.mkdir()
    save(start / "in.onnx", 0, is_external)
    save(start / "other.onnx", 1, is_external)
    regraft("opt", start / "in.onnx", "-o", tmp_path / "new.onnx")
    old, new = meaning(start / output), meaning(tmp_path / "new.onnx")
    assert old != new

    results = []
    for position in itertools.count():
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(start, folder)
        try:
            ending = run_with_fault([REGRAFT, "opt", folder / "in.onnx", "-o", folder / output], position, is_kill)
        except subprocess.SubprocessError:
            pytest.skip("this system does not allow ptrace")
        results.append(meaning(folder / output))
        assert results[-1] in (old, new)
        assert all(contents(folder)[name] == data for name, data in contents(start).items() if name != output)
        if ending is None:
            break
        if not is_kill and results[-1] == old:
            assert ending[0] == 1
            assert output in ending[1]
            assert "No space left on device" in ending[1]
            assert contents(folder) == contents(start)
    assert results.count(old) >= 3
    assert results[-1] == new


@pytest.mark.parametrize(("output", "syncs"), [("in.onnx", 2), ("other.onnx", 0)])
def test_the_file_that_was_read_is_replaced_only_by_what_is_on_the_disk(tmp_path, output, syncs):
    save(tmp_path / "in.onnx", 0, is_external=True)
    try:
        calls = calls_of([REGRAFT, "opt", tmp_path / "in.onnx", "-o", tmp_path / output])
    except subprocess.SubprocessError:
        pytest.skip("this system does not allow ptrace")
    assert list(itertools.takewhile(lambda number: number not in RENAMES, calls)).count(FSYNC) == syncs


@pytest.mark.parametrize("is_kill", [False, True], ids=["full disk", "kill"])
def test_every_step_of_a_pnnx_pair(tmp_path, is_kill):
    lines = ["7767517", "3 2", *(f"pnnx.Attribute {name} 0 1 {name} @data=(1)u8" for name in "ab")]

    def pair(folder):
        return [(folder / f"m.pnnx.{part}").read_bytes() for part in ("param", "bin")]

    results = []
    for position in itertools.count():
        folder = tmp_path / str(position)
        folder.mkdir()
        model = folder / "m.pnnx.param"
        model.write_text("\n".join([*lines, "pnnx.Output out 2 0 a b"]))
        with zipfile.ZipFile(folder / "m.pnnx.bin", "w") as archive:
            for name in "ab":
                archive.writestr(zipfile.ZipInfo(f"{name}.data"), b"1")
        old = pair(folder)
        try:
            ending = run_with_fault([REGRAFT, "opt", model, "-o", model], position, is_kill)
        except subprocess.SubprocessError:
            pytest.skip("this system does not allow ptrace")
        results.append(pair(folder))
        if ending is None:
            break
    new = results[-1]
    assert all(before != after for before, after in zip(old, new, strict=True))
    assert all(result in (old, new) for result in results)
    assert results.count(old) > 10
    assert sorted(path.name for path in folder.iterdir() if not path.is_symlink()) == ["m.pnnx.bin", "m.pnnx.param"]
