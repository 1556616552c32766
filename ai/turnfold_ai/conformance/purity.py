"""Catches a game that asks the clock or the system's randomness."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from turnfold_ai.conformance.snapshots import require

IMPURE = ("datetime.now", "datetime.utcnow", "datetime.today", "date.today", "urandom", "Random.")


@contextmanager
def forbidding_impure_calls() -> Iterator[None]:
    """It sees Python code, however that imported the function. Compiled code escapes it."""
    found: list[str] = []

    def notice(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            name = function.__qualname__
            if function.__module__ == "time" or name.startswith(IMPURE):
                found.append(f"{name}(), in {frame.f_code.co_name}()")

    earlier = sys.getprofile()
    sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(earlier)
    detail = "so a stored match could fold otherwise tomorrow. Chance belongs in draws"
    require(not found, "purity", f"the game calls {''.join(found[:1])}, {detail}")
