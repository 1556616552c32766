"""Runs one target under atheris: `python -m fuzz.one TARGET CORPUS [LIBFUZZER'S FLAGS]`."""

import sys
from pathlib import Path

import atheris

from fuzz.target import open_target

OURS = ["turnfold_engine", "turnfold_service", "connectrpc"]

if __name__ == "__main__":
    name, corpus, *flags = sys.argv[1:]
    with atheris.instrument_imports(include=OURS):
        opening = open_target(name)
    with opening as target:
        for number, seed in enumerate(target.seeds):
            Path(corpus, f"seed-{number}").write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, *flags], target.check)
        atheris.Fuzz()
