"""Compiles the rules and the search with mypyc. Everything else is in pyproject.toml."""

import os
import tomllib
from pathlib import Path

from mypyc.build import mypycify
from setuptools import find_packages, setup

TOOLS = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["tool"]
ROOTS = [Path(folder).parent for folder in TOOLS["setuptools"]["package-dir"].values()]
SOURCES = sorted(
    str(path) for pattern in TOOLS["turnfold"]["compiled"] for path in Path().glob(pattern)
)

# An editable install builds in place, and what it left of a module since moved would still import.
for built in (path for root in ROOTS for path in root.glob("turnfold*/**/*.so")):
    name = built.name.partition(".")[0]
    if not name.endswith("__mypyc") and str(built.with_name(f"{name}.py")) not in SOURCES:
        built.unlink()

# A build has none of the run-time dependencies, so only the compiled modules are type-checked.
extensions = mypycify(
    ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports", *SOURCES],
    opt_level=os.environ.get("MYPYC_OPT_LEVEL", "3"),
    debug_level="0",
    group_name="turnfold_engine.native",
)
for extension in extensions:
    # With no C compiler the install still succeeds, and the commands warn that they are slow.
    extension.optional = True
    # Fused arithmetic would round otherwise than the interpreter does.
    extension.extra_compile_args = [*extension.extra_compile_args, "-ffp-contract=off"]

setup(packages=[name for root in ROOTS for name in find_packages(root)], ext_modules=extensions)
