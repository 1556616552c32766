"""Runs the real `turnfold` command."""

import os
import re
import subprocess
import sys
from pathlib import Path

import psutil

from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
TURNFOLD = str(Path(sys.executable).with_name("turnfold"))
# For `sh`: runs the words that follow as a background shell would, with SIGINT ignored.
IGNORING_SIGINT = ("-c", 'trap "" INT; exec "$@"', "sh", TURNFOLD)


def environment(**extra):
    kept = {k: v for k, v in os.environ.items() if not k.startswith("TURNFOLD_")}
    return kept | {"TURNFOLD_PACE_MS": "0"} | extra


def turnfold(*arguments, typed="", command=TURNFOLD, cwd=None, timeout=120, **variables):
    return subprocess.run(
        [command, *map(str, arguments)],
        input=typed,
        env=environment(**variables),
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Running:
    """A command that runs until it is stopped, with its output in a file."""

    def __init__(self, log_file, *arguments, command=TURNFOLD, **variables):
        self._log_file = log_file
        with log_file.open("w") as log:
            self.process = subprocess.Popen(
                [command, *map(str, arguments)],
                env=environment(**variables),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def output(self):
        return self._log_file.read_text()

    def ready(self):
        until(lambda: "ready" in self.output or self.process.poll() is not None)
        assert "ready" in self.output, self.output
        self.address = re.search(r"127\.0\.0\.1:\d+", self.output)[0]
        self.port = self.address.rpartition(":")[2]
        return self

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill_all(self):
        if self.process.poll() is None:
            family = [psutil.Process(self.process.pid), *self.children()]
            for member in family:
                if not is_gone(member):
                    member.kill()
            self.process.wait()
