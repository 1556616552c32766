import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench.signature import signature
from tests.support.processes import ROOT, environment


def test_the_generated_code_is_fresh(tmp_path):
    command = ["sh", "tools/generate-protos.sh", Path(sys.executable).parent, tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)

    def generated(folder):
        return {file.name: file.read_text() for file in folder.glob("turnfold/v1/*_pb2*")}

    assert generated(tmp_path) == generated(ROOT / "protos") != {}, "run make protos"


def test_the_bench_signature_is_the_committed_one():
    assert signature() == (ROOT / "bench/signature.txt").read_text().strip()


@pytest.mark.parametrize("target", ["run", "test"])
@pytest.mark.parametrize(
    ("setting", "saying"),
    [("PYTHON=no-such-python", "Python 3.11 or later"), ("CC=no-such-cc", "a C compiler")],
)
def test_make_names_a_missing_prerequisite_and_how_to_install_it(tmp_path, target, setting, saying):
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    for name in ("Makefile", "pyproject.toml", "requirements.lock", "setup.py"):
        shutil.copy(ROOT / name, tmp_path)

    made = subprocess.run(
        ["make", target, f"PYTHON={sys.executable}", setting],
        cwd=tmp_path,
        env=environment(MAKEFLAGS=""),
        capture_output=True,
        text=True,
    )

    assert made.returncode != 0
    assert saying in made.stderr
    assert "apt install" in made.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize(
    ("edited", "compiles"),
    [
        ("engine/turnfold_engine/games/oregon/state.py", True),
        ("service/turnfold_service/app.py", False),
    ],
)
def test_make_compiles_again_only_after_an_edit_to_a_compiled_source(edited, compiles):
    command = ["make", "--dry-run", "--what-if", edited, "install"]

    planned = subprocess.check_output(command, cwd=ROOT, env=environment(MAKEFLAGS=""), text=True)

    assert ("--editable" in planned) == compiles
