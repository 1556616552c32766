"""Plug-ins that harm a worker in every job, and a server never."""

import os
import re
from typing import Any

from connect_four import ConnectFour, Grid

LEAKED: list[bytes] = []


class Hangs(ConnectFour):
    """It holds the interpreter's lock, as compiled code would, so no thread of its own can help."""

    name = "hangs"

    def from_observation(self, observation: dict[str, Any], /) -> Grid:
        while True:
            re.match("(a+)+b", "a" * 60)


class Crashes(ConnectFour):
    name = "crashes"

    def from_observation(self, observation: dict[str, Any], /) -> Grid:
        os._exit(1)


class Leaks(ConnectFour):
    name = "leaks"

    def from_observation(self, observation: dict[str, Any], /) -> Grid:
        LEAKED.append(b"x" * 20_000_000)
        return super().from_observation(observation)
