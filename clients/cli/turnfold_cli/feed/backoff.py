"""The pauses between tries at something that is never given up."""

import random
from collections.abc import Iterator

FIRST_PAUSE_S = 0.25


def pauses_s(longest_s: float) -> Iterator[float]:
    pause_s = FIRST_PAUSE_S
    while True:
        # The jitter keeps several senders from returning all at once.
        yield pause_s * random.uniform(0.75, 1)
        pause_s = min(2 * pause_s, longest_s)
