"""Runs the real `turnfold` command."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.prefork import Forked
from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
TURNFOLD = str(Path(sys.executable).with_name("turnfold"))
# For `sh`: runs the words that follow as a background shell would, with SIGINT ignored.
IGNORING_SIGINT = ("-c", 'trap "" INT; exec "$@"', "sh", TURNFOLD)
# An interpreter or a library reads these variables as it starts, so a fork would not heed them.
READ_AT_START = re.compile("PYTHON(?!PATH)|LC_|LANG|TZ|GRPC_")


def environment(**extra):
    kept = {k: v for k, v in os.environ.items() if not k.startswith("TURNFOLD_")}
    return kept | {"TURNFOLD_PACE_MS": "0"} | extra


def spawn(arguments, variables, *, command=TURNFOLD, cold=False, **options):
    """Start a command. `turnfold` is forked, unless it needs a `cold` interpreter of its own."""
    is_forked = command == TURNFOLD and not cold and not any(map(READ_AT_START.match, variables))
    start = Forked if is_forked else subprocess.Popen
    return start([*map(str, (command, *arguments))], env=environment(**variables), **options)


def turnfold(
    *arguments, typed="", command=TURNFOLD, cold=False, cwd=None, timeout=120, **variables
):
    """Run a command to its end, with pipes for its streams."""
    (stdin, to_stdin), (from_stdout, stdout), (from_stderr, stderr) = (os.pipe() for _ in range(3))
    streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
    process = spawn(arguments, variables, command=command, cold=cold, cwd=cwd, **streams)
    for stream in streams.values():
        os.close(stream)
    with ThreadPoolExecutor(3) as threads:
        threads.submit(_write, to_stdin, typed)
        printed = threads.map(_read, (from_stdout, from_stderr))
        try:
            process.wait(timeout)
        finally:
            process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, *printed)


def _write(pipe, text):
    with suppress(BrokenPipeError), os.fdopen(pipe, "w") as stream:
        stream.write(text)


def _read(pipe):
    with os.fdopen(pipe) as stream:
        return stream.read()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Running:
    """A command that runs until it is stopped, with its output in a file."""

    def __init__(self, log_file, *arguments, command=TURNFOLD, cold=False, **variables):
        self._log_file = log_file
        with log_file.open("w") as log, Path(os.devnull).open() as nothing:
            streams = {"stdin": nothing.fileno(), "stdout": log.fileno(), "stderr": log.fileno()}
            self.process = spawn(arguments, variables, command=command, cold=cold, **streams)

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
            family = []
            # One that a test has just killed may go at any moment.
            with suppress(psutil.NoSuchProcess):
                family = [psutil.Process(self.process.pid), *self.children()]
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            self.process.wait()
