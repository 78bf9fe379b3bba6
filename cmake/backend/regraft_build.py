"""The build backend behind `pip install`, which needs only Python and a network.

regraft's libraries and compiler come from conda-forge, so `./dev wheel` does the work, and the wheel carries what it
needs. With `-Cown-libraries=true`, scikit-build-core builds with the machine's own instead.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

from scikit_build_core import build as plain
from scikit_build_core.build import build_editable, build_sdist

__all__ = ["build_editable", "build_sdist", "build_wheel", "get_requires_for_build_wheel"]

Settings: TypeAlias = dict[str, Any] | None


def _own_libraries(settings: Settings) -> dict[str, Any] | None:
    """The settings for scikit-build-core, if it is to build alone."""
    rest = dict(settings or {})
    return rest if rest.pop("own-libraries", "false") == "true" else None


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    rest = _own_libraries(config_settings)
    return ["py-rattler>=0.15,<1"] if rest is None else plain.get_requires_for_build_wheel(rest)


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    rest = _own_libraries(config_settings)
    if rest is not None:
        return plain.build_wheel(wheel_directory, rest, metadata_directory)

    # pip isolates a build through these, which would hide their packages from the Pythons that `./dev` installs.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    if (rattler := find_spec("rattler")) and rattler.origin:
        environment |= {
            "REGRAFT_RATTLER": str(Path(rattler.origin).parents[1]),
            "REGRAFT_RATTLER_PYTHON": sys.executable,
        }
    version = "3.11" if sys.version_info < (3, 12) else "3.12"
    done = subprocess.run(
        ["bash", "dev", "wheel", version], env=environment, stdout=subprocess.PIPE, text=True, check=True
    )
    return Path(shutil.copy(done.stdout.splitlines()[-1], wheel_directory)).name
