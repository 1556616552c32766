"""A child process for the games of users' agents, so that a crash or a hang ends only one game.

It is a plain subprocess, because Dask's workers are daemons, which `multiprocessing` gives no
children.
"""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, TypeVar

R = TypeVar("R")
Listener = Callable[[Any], float]
"""It takes a note from the child, and returns the seconds that the child has for its next."""

# A process that the agent forked keeps the pipe open, so the child itself is looked at too.
LOOK_EVERY_S = 1.0
START = (
    "import sys; sys.path[:] = sys.argv[3:]; from turnfold_ai.arena.isolation import serve; "
    "serve(*map(int, sys.argv[1:3]))"
)


class ProcessDied(Exception):
    """The child ended during a call. The message says how."""


class ProcessHung(Exception):
    """The child took longer than its listener allowed, and has been killed."""


class Child:
    """A process that runs one call at a time, and ends when its parent does."""

    def __init__(self) -> None:
        self._calls, calls = Pipe()
        lifeline, self._lifeline = Pipe(duplex=False)
        with calls, lifeline:
            pipes = calls.fileno(), lifeline.fileno()
            words = [sys.executable, "-c", START, *map(str, pipes), *sys.path]
            self._process = subprocess.Popen(words, pass_fds=pipes)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[[Callable[[Any], None]], R], hear: Listener) -> R:
        allowed_s = math.inf
        try:
            self._calls.send(function)
            while (message := self._receive(allowed_s))[0] == "note":
                allowed_s = hear(message[1])
        except (EOFError, ConnectionError):
            raise ProcessDied(_in_words(self._process.wait())) from None
        except BaseException:
            # Its answer would otherwise be taken for that of the next call.
            self._process.kill()
            self._process.wait()
            raise
        kind, content = message
        if kind == "raised":
            raise content
        result: R = content
        return result

    def _receive(self, allowed_s: float) -> tuple[str, Any]:
        # Counting the looks, and not the clock, forgives a run that was suspended with Ctrl-Z.
        while not self._calls.poll(LOOK_EVERY_S):
            if not self.is_alive:
                raise EOFError
            if (allowed_s := allowed_s - LOOK_EVERY_S) <= 0:
                raise ProcessHung
        message: tuple[str, Any] = self._calls.recv()
        return message


_child: Child | None = None
_one_at_a_time = threading.Lock()


def isolated(
    function: Callable[[Callable[[Any], None]], R], hear: Listener = lambda note: math.inf
) -> R:
    """Call the function in the child. It is given a function that sends a note to `hear`."""
    global _child
    with _one_at_a_time:
        if _child is None or not _child.is_alive:
            _child = Child()
        return _child.call(function, hear)


def serve(calls_fd: int, lifeline_fd: int) -> None:
    def exit_with_the_parent() -> None:
        os.read(lifeline_fd, 1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_the_parent, daemon=True).start()
    calls = Connection(calls_fd)
    try:
        while True:
            reply = _reply(calls.recv(), lambda note: calls.send(("note", note)))
            sys.stdout.flush()
            calls.send(reply)
    except (EOFError, ConnectionError):
        return


def _reply(function: Callable[..., object], tell: Callable[[Any], None]) -> tuple[str, object]:
    try:
        return "returned", function(tell)
    except Exception as error:
        where = "".join(traceback.format_exception(error))
        try:
            sendable: Exception = pickle.loads(pickle.dumps(error))
        except Exception:
            return "raised", RuntimeError(where)
        sendable.add_note(where)
        return "raised", sendable


def _in_words(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"died of signal {-status} ({signal.strsignal(-status)})"
