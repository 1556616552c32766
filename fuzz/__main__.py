"""`python -m fuzz [TARGET...] [--seconds N]`. The corpus grows in build/fuzz."""

import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

from fuzz.target import FINDS, MODULES, finds_of, open_target

ROOT = Path(__file__).parents[1]
WORK = ROOT / "build" / "fuzz"
BOUNDS = ("-timeout=20", "-rss_limit_mb=1024", "-max_len=16384", "-verbosity=0")


def main() -> None:
    parser = ArgumentParser(prog="python -m fuzz")
    parser.add_argument("names", nargs="*", metavar="TARGET", help=", ".join(MODULES))
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - MODULES.keys():
        parser.error(f"there is no target {min(unknown)!r}; choose from {', '.join(MODULES)}")
    # The fuzzer cannot see into compiled code, so it runs the engine's source.
    source, engine = WORK / "source", ROOT / "engine" / "turnfold_engine"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(engine, source / engine.name, ignore=shutil.ignore_patterns("*.so"))
    FINDS.mkdir(exist_ok=True)
    failed = [name for name in arguments.names or MODULES if not _run(name, arguments.seconds)]
    sys.exit(f"{', '.join(failed)}: see {FINDS}, whose files the tests replay" if failed else 0)


def _run(name: str, seconds: int) -> bool:
    print(f"== {name}", flush=True)
    (corpus := WORK / name).mkdir(exist_ok=True)
    flags = [f"-max_total_time={seconds}", f"-artifact_prefix={FINDS}/{name}-", *BOUNDS]
    command = [sys.executable, "-m", "fuzz.one", name, corpus, *flags, "-print_final_stats=1"]
    # libFuzzer exits without cleaning up, so its scratch goes where the next run clears it.
    variables = {**os.environ, "PYTHONPATH": str(WORK / "source"), "TMPDIR": str(WORK / "source")}
    if subprocess.run(list(map(str, command)), env=variables, check=False).returncode:
        return False
    # Compiled code can fail in ways of its own, as by an integer that overflows.
    with open_target(name) as target:
        for path in [*corpus.iterdir(), *finds_of(name)]:
            try:
                target.check(path.read_bytes())
            except Exception as error:
                print(f"compiled, {path.name} raises {error!r}")
                shutil.copy(path, FINDS / f"{name}-compiled-{path.name}")
                return False
    return True


if __name__ == "__main__":
    main()
