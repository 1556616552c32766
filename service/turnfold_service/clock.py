"""The time that events and deadlines go by."""

import time


def now_ms() -> int:
    return time.time_ns() // 1_000_000
