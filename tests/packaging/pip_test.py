"""`pip install` of a Git URL, with no compiler, CMake or conda tool on the path."""

import os
import shutil
import sys

from tests.packaging import user

SHELL_TOOLS = (
    "bash basename cat cp cut dirname env find flock git ls mkdir nproc readlink rm sed sh sha256sum touch uname"
)


def test_python_and_a_network_are_enough(tmp_path):
    url = user.repository(tmp_path / "repository")
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in SHELL_TOOLS.split():
        (tools / name).symlink_to(shutil.which(name))
    if ccache := shutil.which("ccache"):
        (tools / "ccache").symlink_to(ccache)
    user.run(sys.executable, "-m", "venv", "venv", folder=tmp_path)
    variables = {name: value for name, value in os.environ.items() if name != "CXX"} | {"PATH": str(tools)}
    user.run("venv/bin/pip", "install", "--quiet", f"git+{url}", folder=tmp_path, **variables)
    user.do_the_main_job(tmp_path / "venv/bin/regraft", tmp_path)
    code = "import regraft; print(regraft.optimize('smaller.onnx', output='again.onnx').after != {})"
    assert user.run("venv/bin/python", "-c", code, folder=tmp_path) == "True\n"
