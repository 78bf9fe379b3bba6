"""Each file in diagnostics/ has beside it all that rulec prints. UPDATE=1 rewrites those."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.harness import REGRAFT, ROOT

FOLDER = Path(__file__).parent / "diagnostics"
BIN = Path(REGRAFT).parent


def rulec(*arguments):
    command = [BIN / "rulec", "-I", ROOT / "rules", *arguments]
    return subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, timeout=60)


def assert_golden(text, path):
    if os.environ.get("UPDATE"):
        path.write_text(text)
    assert text == path.read_text()


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.rules")))
def test_diagnostics(name):
    done = rulec(name)
    assert_golden(done.stderr, (FOLDER / name).with_suffix(".expected"))
    assert done.returncode == ("error:" in done.stderr)


@pytest.mark.parametrize("stage", ["ast", "plan"])
def test_dump(stage):
    assert_golden(rulec("dump.rules", "--dump", stage).stdout, FOLDER / f"dump.{stage}")


def test_warnings_can_be_switched():
    quiet = rulec("warnings.rules", "-Wno-shadowed-rule", "-Wno-unused-binding", "-Wno-endless-rule")
    assert (quiet.returncode, quiet.stderr) == (0, "")
    assert rulec("warnings.rules", "-Werror").returncode == 1
    assert "there is no warning `shadow`" in rulec("warnings.rules", "-Wno-shadow").stderr
