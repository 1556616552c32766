"""What a fuzz target is, and the list of them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

FINDS = Path(__file__).with_name("finds")
MODULES = {
    "record": "files",
    "components": "files",
    "events": "files",
    "notation": "text",
    "redis_url": "text",
    "cursors": "calls",
    "socket": "calls",
    "json_socket": "calls",
    "grpc_web_text": "calls",
}


class Target(NamedTuple):
    check: Callable[[bytes], object]
    """Raises only for a defect."""
    seeds: Sequence[bytes]


def open_target(name: str) -> AbstractContextManager[Target]:
    """Imported only now, so that the fuzzer can instrument it."""
    opened: AbstractContextManager[Target] = getattr(import_module(f"fuzz.{MODULES[name]}"), name)()
    return opened


def finds_of(name: str) -> list[Path]:
    """The inputs that once broke it."""
    return sorted(FINDS.glob(f"{name}-*"))
