"""Folders that earlier releases wrote still run. `released/model.onnxtxt` is what each was compiled from."""

from pathlib import Path

import numpy as np
import pytest

from tests.backends.rocm.amd.emulator import Emulated
from tests.harness import assert_close, read_test_data, regraft

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("folder", sorted(RELEASED.glob("format-*")), ids=lambda folder: folder.name)
def test_a_released_folder_gives_the_same_results(folder, tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).normal(size=[4, 8]).astype(np.float32))
    inputs = ["--input", f"x={tmp_path}/x.npy"]
    regraft("run", RELEASED / "model.onnxtxt", "--device", "reference", *inputs, "--outputs", tmp_path / "expected")
    architecture = folder.name.split("-")[-1]
    if architecture == "host":
        regraft("run", folder, *inputs, "--outputs", tmp_path / "actual")
    else:
        Emulated(architecture).run(folder, *inputs, "--outputs", tmp_path / "actual")
    assert_close(read_test_data(tmp_path / "actual", "output"), read_test_data(tmp_path / "expected", "output"))
