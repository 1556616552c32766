"""Wall time from starting a command to its answer, on a warm install."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TURNFOLD = Path(sys.executable).with_name("turnfold")
RUNS = 10


def seconds_to_first_line(*arguments: str) -> float:
    started = time.perf_counter()
    with subprocess.Popen([TURNFOLD, *arguments], stdout=subprocess.PIPE) as process:
        assert process.stdout
        if not process.stdout.readline():
            raise RuntimeError(f"turnfold {arguments[0]} printed nothing")
        elapsed = time.perf_counter() - started
        process.terminate()
    return elapsed


def main() -> None:
    print("| command | median | slowest |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as data:
        for arguments in (["--help"], ["up", "--port", "0", "--data", data]):
            times = [seconds_to_first_line(*arguments) for _ in range(RUNS + 1)][1:]
            median = statistics.median(times)
            print(f"| `turnfold {arguments[0]}` | {median:.2f} s | {max(times):.2f} s |")
