"""Which copy of the vendors' libraries is used, and what is said when it is incomplete or broken."""

import shutil

import pytest

from tests.backends.devices.fakes import BLAS, FAKES, RUNTIME, call, doctor, install, product, real_compiler

GPU = {"FAKE_GPUS": "gfx90a:sramecc+:xnack-"}


@pytest.mark.parametrize("layout", ["lib", "lib64", "lib/x86_64-linux-gnu"])
def test_rocm_path_wins_over_the_run_path_also_for_what_its_libraries_need(tmp_path, layout):
    folder = install(tmp_path / layout)
    found = doctor(ROCM_PATH=tmp_path, **GPU)
    assert found["installation"] == f"{folder} (ROCM_PATH)"
    assert found["HIP"] == f"{folder}/libamdhip64.so.6, version 6.4.43482"
    assert found["GPU 0"] == "Fake GPU 0, gfx90a"  # Only the fake HSA has the name.


def test_the_one_in_the_process_wins_over_rocm_path_and_that_over_the_loaders(tmp_path):
    listed, chosen = install(tmp_path / "listed"), install(tmp_path / "chosen/lib")
    torch = install(tmp_path / "torch/lib", RUNTIME + BLAS, versions=False)
    variables = {"LD_LIBRARY_PATH": listed}
    assert doctor(**variables)["installation"] == f"{listed} (LD_LIBRARY_PATH)"
    variables["ROCM_PATH"] = chosen.parent
    assert doctor(**variables)["installation"] == f"{chosen} (ROCM_PATH)"
    loaded = f"{torch}/libhsa-runtime64.so {torch}/libamdhip64.so"
    found = doctor(LD_PRELOAD=loaded, ASAN_OPTIONS="verify_asan_link_order=0", **variables)
    assert found["installation"] == f"{torch} (already loaded)"
    assert found["hipBLAS"] == f"{torch}/libhipblas.so"
    assert found["not used"] == f"{chosen} (ROCM_PATH)"


def test_amds_wheels_are_one_installation(tmp_path):
    core = install(tmp_path / "_rocm_sdk_core/lib")
    libraries = install(tmp_path / "_rocm_sdk_libraries_gfx1151/lib", BLAS)
    assert doctor(ROCM_PATH=core.parent)["hipBLAS"] == f"{libraries}/libhipblas.so.2"


def test_a_release_that_is_not_known_is_passed_over(tmp_path):
    folder = install(tmp_path / "lib", [])
    shutil.copy(FAKES / RUNTIME[0], folder / "libamdhip64.so.5")
    (folder / "libamdhip64.so").symlink_to("libamdhip64.so.5")
    report = call("doctor", "--device", "hip", status=1, ROCM_PATH=tmp_path).stdout
    assert str(folder) not in report
    assert "ROCM_PATH, since it leads to no ROCm 6 or 7" in report


def test_hipblas_must_be_of_the_runtimes_release(tmp_path):
    folder = install(tmp_path / "lib", RUNTIME + BLAS)
    shutil.copy(folder / "libamdhip64.so.6", folder / "libamdhip64.so.7")
    found = doctor(ROCM_PATH=tmp_path)
    assert found["HIP"].startswith(f"{folder}/libamdhip64.so.7")
    assert found["hipBLAS"] == "not in this installation"


def test_a_missing_library_is_not_taken_from_another_installation(tmp_path):
    folder = install(tmp_path / "lib")
    other = install(tmp_path / "other", RUNTIME + BLAS, compiler=True)
    variables = {"ROCM_PATH": tmp_path, "LD_LIBRARY_PATH": other}
    assert doctor(**variables)["hipBLAS"] == "not in this installation"
    done = call("compile", product(tmp_path), "--arch", "gfx90a", "-o", tmp_path / "out", status=1, **variables)
    assert f"the ROCm in {folder} (ROCM_PATH) has no hipRTC (libhiprtc.so). The one in {other} has" in done.stderr


@pytest.mark.parametrize("runtime", ["libamdhip64.so.6", "libamdhip64.so.7"])
def test_an_installation_may_link_to_a_compiler_elsewhere(tmp_path, runtime):
    folder = install(tmp_path / "lib", compiler=True)
    (folder / RUNTIME[0]).rename(folder / runtime)
    assert "device: Fake GPU 0" in call("run", product(tmp_path), "--bench", ROCM_PATH=tmp_path, **GPU).stdout


def test_a_folder_with_only_the_compiler_compiles(tmp_path):
    install(tmp_path / "lib", [], compiler=True)
    found = doctor(ROCM_PATH=tmp_path)
    assert (found["HIP"], found["hipRTC"]) == ("not in this installation", str(real_compiler()[0]))
    assert found["compiling"] == "ok, for gfx942"


def test_a_library_that_does_not_load_gives_the_loaders_reason(tmp_path):
    folder = install(tmp_path / "lib", [*RUNTIME, "libhipblas.so.2"])
    (folder / "libhiprtc.so.6").write_text("damaged")
    done = call("compile", product(tmp_path), "--arch", "gfx90a", "-o", tmp_path / "out", status=1, ROCM_PATH=tmp_path)
    assert f"{folder}/libhiprtc.so.6: file too short" in done.stderr
    assert "not installed" not in done.stderr


def test_auto_tells_of_a_broken_gpu_and_goes_on(tmp_path):
    folder = install(tmp_path / "lib")

    def warnings(**variables):
        done = call("run", product(tmp_path), "--bench", ROCM_PATH=tmp_path, **variables)
        assert "device: the host" in done.stdout
        return done.stderr

    assert "hip" not in warnings()
    assert "no hip device can be used: hipInit failed: a fake fault (error 3)" in warnings(FAKE_STATUS=3, **GPU)
    (folder / "libhsa-runtime64.so.1").write_text("damaged")
    assert f"{folder}/libhsa-runtime64.so.1: file too short" in warnings(**GPU)


def test_cudas_libraries_each_come_from_the_first_place_that_has_them(tmp_path):
    home, listed = install(tmp_path / "lib64", []), install(tmp_path / "listed", [])
    for file in home / "libnvrtc.so.12", listed / "libnvrtc.so.13", listed / "libcublas.so.12":
        shutil.copy(FAKES / "libhsa-runtime64.so.1", file)
    (listed / "libcuda.so.1").write_text("damaged")
    found = doctor("cuda", CUDA_HOME=tmp_path, LD_LIBRARY_PATH=listed)
    assert (found["NVRTC"], found["cuBLAS"]) == (f"{home}/libnvrtc.so.12", f"{listed}/libcublas.so.12")
    assert f"{listed}/libcuda.so.1: file too short" in found["CUDA"]
