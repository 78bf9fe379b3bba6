"""Installations made of the fake libraries, and ways to run regraft on them."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.harness import REGRAFT, regraft

FAKES = Path(REGRAFT).parent.parent / "tests/fakes"
RUNTIME = ["libamdhip64.so.6", "libhsa-runtime64.so.1"]
BLAS = ["libhipblas.so.2", "librocblas.so.4"]
PRODUCT = """<ir_version: 10, opset_import: ["": 21]>
g (float[{0}, {0}] a, float[{0}, {0}] b) => (float[{0}, {0}] y) {{ y = MatMul(a, b) }}"""


def call(*arguments, status=0, **variables):
    """Runs regraft with the machine's own GPUs hidden, and with these variables in place of the user's."""
    choosing = {"ROCM_PATH", "CUDA_HOME", "LD_LIBRARY_PATH", "ROCBLAS_TENSILE_LIBPATH"}
    environment = {name: value for name, value in os.environ.items() if name not in choosing}
    environment |= {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    return regraft(*arguments, status=status, env=environment | {name: str(value) for name, value in variables.items()})


def rows(report):
    """The doctor's findings by their labels. Of two with one label, the first."""
    return dict(reversed(re.findall(r"^  (.+?)  +(.*)$", report, re.MULTILINE)))


def doctor(device="hip", status=1, **variables):
    """The fake runtime runs no kernels, so on it the doctor fails."""
    return rows(call("doctor", "--device", device, status=status, **variables).stdout)


@functools.cache
def real_compiler():
    """The files of the hipRTC and the comgr that regraft finds by itself."""
    report = subprocess.run([REGRAFT, "doctor", "--device", "hip"], capture_output=True, text=True, check=False).stdout
    return [Path(rows(report)[library].split(",")[0]) for library in ("hipRTC", "comgr")]


def install(folder, fakes=RUNTIME, compiler=False, versions=True):
    """Without `versions` the files are named as in PyTorch's wheels."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in fakes:
        shutil.copy(FAKES / name, folder / (name if versions else name.rpartition(".")[0]))
    for file in real_compiler() if compiler else []:
        (folder / ".".join(file.name.split(".")[:3])).symlink_to(file)
    return folder


def product(folder, size=64):
    """A model of one matrix product."""
    (folder / "product.onnxtxt").write_text(PRODUCT.format(size))
    return folder / "product.onnxtxt"
