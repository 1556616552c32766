"""Talks to a client's driver. docs/reference/conformance.md describes the lines."""

import itertools
import json
import queue
import subprocess
import threading
from collections import defaultdict

import pytest

from tests.support.processes import ROOT, environment

PATIENCE_S = 60


class Rejected(Exception):
    """The client gave its caller an error. The text is the error's reason."""


class Answer:
    """The lines that answer one command."""

    def __init__(self, lines):
        self._lines = lines

    def next_seq(self):
        line = self._next_line()
        assert "seq" in line, "the watch ended early"
        return line["seq"]

    def remaining_seqs(self):
        lines = itertools.takewhile(lambda line: "seq" in line, iter(self._next_line, None))
        return [line["seq"] for line in lines]

    def result(self):
        return self._next_line()["result"]

    def _next_line(self):
        try:
            line = self._lines.get(timeout=PATIENCE_S)
        except queue.Empty:
            pytest.fail(f"the driver said nothing for {PATIENCE_S} s")
        if "error" in line:
            raise Rejected(line["error"])
        return line


class Driver:
    def __init__(self, command):
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, cwd=ROOT, env=environment(), stdin=pipe, stdout=pipe, encoding="utf-8"
        )
        self._ids = itertools.count(1)
        self._lines = defaultdict(queue.Queue)
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def begin(self, action, **fields):
        command_id = next(self._ids)
        answer = Answer(self._lines[command_id])
        line = json.dumps({"id": command_id, "do": action, **fields})
        print(line, file=self._process.stdin, flush=True)
        return answer

    def do(self, action, **fields):
        return self.begin(action, **fields).result()

    def close(self):
        with self._process:
            self._process.kill()
            self._reader.join()

    def _read(self):
        for line in map(json.loads, self._process.stdout):
            self._lines[line["id"]].put(line)
        for lines in list(self._lines.values()):
            lines.put({"error": "the driver has exited"})
