"""The clients under test. CONFORMANCE_DRIVER puts somebody else's in place of ours."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conformance.driver import Driver
from tests.support.dotnet import built, run_on
from tests.support.processes import ROOT

DRIVERS = Path(__file__).with_name("drivers")
OURS = [
    "python blocking grpc",
    "python asyncio socket",
    "typescript socket",
    "typescript http",
    "csharp dotnet",
    pytest.param("csharp mono", marks=pytest.mark.heavy),
]
THEIRS = os.environ.get("CONFORMANCE_DRIVER")


@pytest.fixture(scope="session")
def csharp_driver(tmp_path_factory):
    return built(DRIVERS / "csharp/Driver.csproj", tmp_path_factory.mktemp("csharp"))


@pytest.fixture(scope="module", params=["yours"] if THEIRS else OURS)
def driver(request, tmp_path_factory):
    language, *arguments = request.param.split()
    if language == "python":
        command = [sys.executable, "-m", "tests.conformance.drivers.python_driver", *arguments]
    elif language == "typescript":
        bundle = tmp_path_factory.mktemp("typescript") / "driver.mjs"
        flags = ["--bundle", "--format=esm", "--platform=node", "--conditions=turnfold-source"]
        (bundle.parent / "node_modules").symlink_to(ROOT / "node_modules")
        esbuild = [ROOT / "node_modules/.bin/esbuild", DRIVERS / "typescript.ts", "--external:ws"]
        subprocess.run([*esbuild, *flags, f"--outfile={bundle}"], check=True)
        command = ["node", bundle, *arguments]
    elif language == "csharp":
        command = run_on(*arguments, request.getfixturevalue("csharp_driver"), "Driver")
    else:
        command = shlex.split(THEIRS)
    running = Driver(command)
    yield running
    running.close()
