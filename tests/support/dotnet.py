"""Builds C# projects, and runs them on .NET or on Mono."""

import shutil
import subprocess

import pytest

from tests.support.processes import environment


def built(project, folder):
    """Return the folder of builds. Nothing is written beside the sources."""
    if not shutil.which("dotnet"):
        pytest.skip("needs the .NET SDK")
    command = ["dotnet", "build", project, "--artifacts-path", folder, "--disable-build-servers"]
    variables = environment(DOTNET_CLI_TELEMETRY_OPTOUT="1")
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return folder


def run_on(runtime, builds, name):
    """Return the command that runs a program that `built` made."""
    if not shutil.which(runtime):
        pytest.skip(f"needs {runtime}")
    files = builds.glob(f"bin/{name}/*/{name}.dll")
    (file,) = (one for one in files if ("netstandard" in one.parent.name) == (runtime == "mono"))
    return [runtime, file]
