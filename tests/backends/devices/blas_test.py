"""rocBLAS is called only on a GPU for which it has kernels. The fake one aborts on any other, as the real one does."""

import pytest

from tests.backends.devices.fakes import BLAS, RUNTIME, call, doctor, install, product

MULTIPLIES = "hipBLAS multiplies"
LARGE = 2048  # A product that the compiler would rather give to the BLAS.


def add_files(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.fixture
def rocm(tmp_path):
    """The variables that choose an installation whose rocBLAS serves only gfx942."""
    folder = install(tmp_path / "lib", RUNTIME + BLAS, compiler=True)
    add_files(folder, ["rocblas/library/TensileLibrary_lazy_gfx942.dat"])
    return {"ROCM_PATH": tmp_path, "FAKE_BLAS_GPU": "gfx942"}


def test_auto_uses_it_only_where_it_has_kernels(tmp_path, rocm):
    command = "run", product(tmp_path, LARGE), "--bench"
    assert MULTIPLIES in call(*command, FAKE_GPUS="gfx942", **rocm).stderr
    assert MULTIPLIES not in call(*command, FAKE_GPUS="gfx1100", **rocm).stderr


def test_a_program_that_needs_it_is_refused_where_it_has_none(tmp_path, rocm):
    call("compile", product(tmp_path), "--arch", "gfx1100", "--blas", "on", "-o", tmp_path / "out", **rocm)
    reason = f"rocBLAS has no kernels for gfx1100 in {tmp_path}/lib/rocblas/library, only for gfx942"
    for program in [tmp_path / "out"], [product(tmp_path), "--blas", "on"]:
        done = call("run", *program, "--bench", status=1, FAKE_GPUS="gfx1100", **rocm)
        assert f"compiled to use hipBLAS, but {reason}. Compile it with `--blas off`" in done.stderr


def test_one_that_does_not_load_is_done_without(tmp_path, rocm):
    (tmp_path / "lib/librocblas.so.4").write_text("damaged")
    command = "run", product(tmp_path, LARGE), "--bench"
    assert MULTIPLIES not in call(*command, FAKE_GPUS="gfx942", **rocm).stderr
    assert "file too short" in call(*command, "--blas", "on", status=1, FAKE_GPUS="gfx942", **rocm).stderr


@pytest.mark.parametrize(
    ("files", "is_usable"),
    [
        (["library/TensileLibrary_lazy_gfx90a.dat"], True),
        (["library/TensileLibrary_gfx90a.yaml"], True),
        (["library/gfx90a/TensileLibrary_lazy_gfx90a.dat"], True),
        (["4/library/TensileLibrary_lazy_gfx90a.dat"], True),
        (["4.4.0/library/TensileLibrary_lazy_gfx90a.dat"], True),
        (["library/TensileLibrary.dat", "library/Kernels.so-000-gfx90a-xnack-.hsaco"], True),
        (["library/TensileLibrary.dat", "library/Kernels.so-000-gfx908.hsaco"], False),
        (["library/TensileLibrary_gfx90a.co", "library/TensileLibrary_Type_HH_gfx90a.dat"], False),
        (["library/TensileLibrary_lazy_gfx90a0.dat"], False),
        (["5.1.0/library/TensileLibrary_lazy_gfx90a.dat"], False),
        ([], False),
    ],
)
def test_layouts_of_kernel_files(tmp_path, files, is_usable):
    add_files(install(tmp_path / "lib", RUNTIME + BLAS) / "rocblas", files)
    verdict = doctor(ROCM_PATH=tmp_path, FAKE_GPUS="gfx90a")["BLAS on GPU 0"]
    assert verdict.startswith("usable" if is_usable else "not used: rocBLAS has no kernels for gfx90a")


def test_rocblas_variable_replaces_the_folder(tmp_path):
    add_files(install(tmp_path / "lib", RUNTIME + BLAS), ["rocblas/library/TensileLibrary_lazy_gfx942.dat"])
    add_files(tmp_path, ["mine/TensileLibrary_lazy_gfx1103.dat"])
    found = doctor(ROCM_PATH=tmp_path, FAKE_GPUS="gfx1103 gfx942", ROCBLAS_TENSILE_LIBPATH=tmp_path / "mine")
    assert found["BLAS on GPU 0"] == "usable"
    assert found["BLAS on GPU 1"].endswith("mine, only for gfx1103")
