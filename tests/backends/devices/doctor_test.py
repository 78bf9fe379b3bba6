"""The verdicts and the exit status of `regraft doctor`."""

import re

import pytest

from tests.backends.devices.fakes import BLAS, RUNTIME, call, doctor, install, rows
from tests.backends.rocm.amd.emulator import ARCHITECTURES, Emulated
from tests.harness import regraft


def verdicts(report):
    return rows(report.partition("Self-test")[2])


def test_with_no_gpu_it_tests_the_compiler_and_the_host(cache):
    report = call("doctor").stdout
    found = rows(report)
    assert (found["cache"], found["GPUs"], found["compiling"]) == (str(cache), "none", "ok, for gfx942")
    assert {"map, f32", "rows, f32", "product, bf16", "convolution, f16", "attention, f16"} < set(verdicts(report))
    for name, verdict in verdicts(report).items():
        assert verdict.startswith("skipped" if "BLAS" in name else "ok"), name
    assert report.endswith("Nothing failed. No GPU was tested.\n")


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_an_emulated_gpu_passes(architecture):
    report = regraft("doctor", "--device", "hip", env=Emulated(architecture).environment()).stdout
    assert rows(report)["GPU 0"].endswith(architecture)
    assert verdicts(report)["attention, f16"].startswith("ok")
    assert report.endswith("Nothing failed.\n")


def test_a_gpu_that_is_asked_for_must_be_there(tmp_path):
    install(tmp_path / "lib")
    assert doctor(ROCM_PATH=tmp_path)["GPUs"] == "FAILED: no hip device can be used: the driver finds none"


def test_a_gpu_that_computes_nothing_fails_every_test(tmp_path):
    kernels = install(tmp_path / "lib", RUNTIME + BLAS, compiler=True) / "rocblas/library"
    kernels.mkdir(parents=True)
    (kernels / "TensileLibrary_lazy_gfx942.dat").touch()
    done = call("doctor", status=1, ROCM_PATH=tmp_path, FAKE_GPUS="gfx942 gfx1100", FAKE_BLAS_GPU="gfx942")
    assert rows(done.stdout)["GPU 1"] == "Fake GPU 1, gfx1100"
    assert "Self-test on Fake GPU 0" in done.stdout
    assert "hipBLAS multiplies" in done.stderr
    tests = verdicts(done.stdout)
    assert tests.pop("compiler") == "ok"
    for name, verdict in tests.items():
        assert re.fullmatch(r"FAILED: \d+ of \d+ values are wrong; number \d+ is 0, and should be \S+", verdict), name
    assert done.stdout.endswith(f"Checks that failed: {len(tests)}.\n")


def test_a_broken_library_fails_it_though_the_host_works(tmp_path):
    (install(tmp_path / "lib") / "libamdhip64.so.6").write_text("damaged")
    found = doctor("auto", ROCM_PATH=tmp_path)
    assert re.match("FAILED: .*file too short", found["HIP"])
    assert found["map, f32"].startswith("ok")


def test_a_missing_compiler_and_a_bad_cache_are_each_said_once(tmp_path):
    (tmp_path / "file").touch()
    report = call("doctor", "--device", "host", status=1, CXX="absent", REGRAFT_CACHE=tmp_path / "file/cache").stdout
    assert "cannot be written" in rows(report)["cache"]
    assert list(verdicts(report)) == ["compiler"]
    assert "set CXX" in verdicts(report)["compiler"]
