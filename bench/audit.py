"""Events audited a second on one core, and the auditor's peak memory, as the records multiply."""

import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from turnfold_engine.records.record import read_record, record_lines
from turnfold_engine.records.signatures import public_key_of
from turnfold_engine.rules.registry import installed_games

TURNFOLD = Path(sys.executable).with_name("turnfold")
RECORDS = sorted((Path(__file__).parents[1] / "tests/records").glob("*-2.jsonl"))


def audit_copies(sources: list[Path], count: int) -> str:
    """Whole runs of `turnfold audit`, start-up and signatures included. It caches nothing."""
    key, events = Ed25519PrivateKey.from_private_bytes(secrets.token_bytes(32)), 0
    histories = [read_record(installed_games(), file.read_bytes()).history for file in sources]
    signed = [b"".join(record_lines(history, key)) for history in histories]
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            Path(folder, f"{number}.jsonl").write_bytes(signed[number % len(signed)])
            events += len(histories[number % len(signed)])
        command = [str(TURNFOLD), "audit", folder, "--key", public_key_of(key), "--processes", "1"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("an honest record failed its audit")
    rate = events / (used.ru_utime + used.ru_stime)
    return f"{count:,} | {events:,} | {rate:,.0f} | {used.ru_maxrss * 1024 / 1e6:.0f} MB"


def main() -> None:
    print(
        "| records of | matches | events | events a second | peak memory |\n|---|---|---|---|---|"
    )
    for file in RECORDS:
        print(f"| {file.stem.removesuffix('-2')} | {audit_copies([file], 1_000)} |", flush=True)
    for count in (1_000, 10_000):
        print(f"| all three in turn | {audit_copies(RECORDS, count)} |", flush=True)
