"""What a user does with a copy of regraft, in a folder outside the checkout and with a bare environment."""

import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from tests.harness import ROOT, assert_equivalent, load
from tests.tools.shell import BIN, CMAKE

BUILD = BIN.parent
# Where the build found its libraries. It stands in for a machine's ROCm too.
DEPENDENCIES = os.environ.get("DEPENDENCIES", "").split(";")[0]
TRAP = ROOT / "tests/traps/cast-narrow-step-mid-chain.onnxtxt"


def run(*command, folder, status=0, feed="", **variables):
    """Returns all that it printed."""
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(folder)} | variables
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "input": feed}
    done = subprocess.run([*map(str, command)], cwd=folder, env=environment, **options)
    assert done.returncode == status, done.stdout
    return done.stdout


def write_pnnx_model(folder):
    lines = ["7767517", "2 1", "pnnx.Attribute w 0 1 y @data=(1)f32", "pnnx.Output out 1 0 y", ""]
    (folder / "m.pnnx.param").write_text("\n".join(lines))
    with zipfile.ZipFile(folder / "m.pnnx.bin", "w") as archive:
        archive.writestr("w.data", b"1234")


def do_the_main_job(regraft, folder):
    """The README's first commands, and one that needs libzip."""
    model = shutil.copy(ROOT / "examples/fp8_classifier.onnxtxt", folder)
    printed = run(regraft, "compile", model, "--arch", "gfx942", "-o", "out", folder=folder, ROCM_PATH=DEPENDENCIES)
    assert "merge_duplicates" in printed
    assert (folder / "out/kernels.hsaco").read_bytes().startswith(b"\x7fELF")
    run(regraft, "opt", shutil.copy(TRAP, folder), "-o", "smaller.onnx", folder=folder)
    assert_equivalent(TRAP, load(folder / "smaller.onnx"))
    write_pnnx_model(folder)
    run(regraft, "opt", "m.pnnx.param", "-o", "out.pnnx.param", folder=folder)
    assert zipfile.ZipFile(folder / "out.pnnx.bin").read("w.data") == b"1234"


def build(project, *options, **variables):
    """Configures, builds and tests a CMake project. Returns what its tests printed."""
    variables["PATH"] = f"{CMAKE.parent}:/usr/bin:/bin"
    run("cmake", "-S", ".", "-B", "build", "-G", "Ninja", *options, folder=project, **variables)
    run("cmake", "--build", "build", "--parallel", os.cpu_count(), folder=project, **variables)
    return run("ctest", "--test-dir", "build", folder=project, **variables)


def toolchain(folder):
    """The option for the build's own compiler and flags, without its way to regraft."""
    path = folder / "toolchain.cmake"
    path.write_text(re.sub(r".*regraft_DIR.*", "", (BUILD / "toolchain.cmake").read_text()))
    return f"--toolchain={path}"


def repository(folder):
    """The URL of a new Git repository of the working tree."""
    ignored = shutil.ignore_patterns(".*", "build", "build-*", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=ignored, dirs_exist_ok=True)
    run("git", "init", "--initial-branch=main", folder=folder)
    run("git", "add", ".", folder=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "all", folder=folder)
    return folder.as_uri()


def copy_project(source, folder):
    return Path(shutil.copytree(ROOT / source, folder / Path(source).name))


def check_tiny(project):
    """It prints what its README says."""
    expected = re.search(r"sample.tiny\n(.*?)```", (project / "README.md").read_text(), re.DOTALL)
    assert expected is not None
    assert run("build/tiny", folder=project, feed=(project / "sample.tiny").read_text()) == expected[1]


def files_naming_the_build_machine(prefix):
    """Among the programs, the shared libraries' run paths and the CMake files."""
    places = [str(ROOT), str(BUILD), DEPENDENCIES]

    def names_one(path):
        if path.suffix == ".cmake" or path.parent.name == "bin":
            return any(place.encode() in path.read_bytes() for place in places)
        return ".so" in path.suffixes and any(place in run("readelf", "-d", path, folder=prefix) for place in places)

    return [path for path in prefix.rglob("*") if path.is_file() and names_one(path)]


def check_host(folder, *options, **variables):
    """Builds and runs the host of every target. Returns the `regraft` that it was given."""
    project = copy_project("tests/packaging/host", folder)
    # Headers of its own, under the paths that ours have below `regraft/`.
    for header in (ROOT / "include/regraft").glob("*/**/*.hpp"):
        own = project / "own" / header.relative_to(ROOT / "include/regraft")
        own.parent.mkdir(parents=True, exist_ok=True)
        own.write_text("#error regraft included a header of the host\n")
    assert " out of 1\n" in build(project, *options, **variables)  # regraft adds no tests of its own.
    write_pnnx_model(project)
    assert run("build/host", folder=project, ROCM_PATH=DEPENDENCIES) == "1 rewrite\n1 kernel\n1 output\n"
    return (project / "build/programs.txt").read_text().splitlines()[0]
