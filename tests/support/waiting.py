import time

import pytest


def until(condition, timeout_s=30):
    """Wait for a condition, and return its value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"the condition did not hold within {timeout_s} s")
        time.sleep(0.01)
    return value
