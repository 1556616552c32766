"""Each size limit, at a tenth, at itself and at ten times: `python -m bench limits`."""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from bench.sizes.files import FILE_LIMITS, Files
from bench.sizes.limit import Limit
from bench.sizes.requests import REQUEST_LIMITS, Server

MOST_S, MOST_BYTES = 0.5, 64 * 2**20
# Ten times the input, with room for noise.
MOST_GROWTH = 15
# A command's start varies by this much.
NOISE_S = 0.1


def main() -> None:
    print("| limit | CPU at a tenth | at the limit | at ten times | most memory |\n" + "|---" * 5)
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as server:
        held = [_holds(limit, server, 0) for limit in REQUEST_LIMITS]
        held += [_holds(limit, Files(Path(scratch)), NOISE_S) for limit in FILE_LIMITS]
    sys.exit(not all(held))


def _holds(limit: Limit[Any], taker: Server | Files, noise_s: float) -> bool:
    sizes = limit.size // 10, limit.size, 10 * limit.size
    tenth, whole, past = costs = [taker.cost_of(limit, size) for size in sizes]
    peak = max(cost.peak_bytes for cost in costs)
    failures = {
        "rejected within it": re.search(limit.rejection, whole.answer),
        "not rejected past it": not re.search(limit.rejection, past.answer),
        "slow past it": past.cpu_s > MOST_S,
        "too much memory": peak > MOST_BYTES,
        "dearer than its size": whole.cpu_s > MOST_GROWTH * max(tenth.cpu_s, noise_s),
    }
    times = " | ".join(f"{1000 * cost.cpu_s:.1f} ms" for cost in costs)
    failed = [what for what, has_failed in failures.items() if has_failed]
    print(f"| {limit.name} | {times} | {peak / 2**20:.0f} MB |", *failed, flush=True)
    return not failed
