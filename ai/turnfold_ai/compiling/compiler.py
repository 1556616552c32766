"""Copies a plug-in and the search into one package, and runs mypyc on it."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping
from importlib.util import decode_source, find_spec
from pathlib import Path

from turnfold_ai.compiling.builds import (
    MANIFEST,
    OURS,
    digests_of,
    folder_for,
    package_for,
    sources_of,
)
from turnfold_common.errors import SetupError

SETUP = """
import sys
from mypyc.build import mypycify
from setuptools import setup

flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
extensions = mypycify([*flags, *sys.argv[2:]], debug_level="0", group_name=sys.argv[1] + ".native")
for extension in extensions:
    extension.extra_compile_args = [*extension.extra_compile_args, "-ffp-contract=off"]
setup(ext_modules=extensions, packages=[], script_args=["--quiet", "build_ext", "--inplace"])
"""
# The one name of turnfold_ai that a plug-in's rules or evaluator can use.
AI_EXPORTS = "from turnfold_ai.search.evaluator import Evaluator as Evaluator\n"
# The driver must see the clock and signals, and generated code cannot be compiled.
INTERPRETED = (
    "search/driver.py",
    "rules/game.py",
    "rules/cards/game.py",
    "rules/cards/zones.py",
    "rules/component_file.py",
    "rules/errors.py",
    "rules/rounds.py",
    "rules/text.py",
    "_pb2.py",
    "_pb2_grpc.py",
    "__main__.py",
)
IMPORT_MARKS = "from mypy_extensions import mypyc_attr"
NOT_NATIVE, COPYABLE = "@mypyc_attr(native_class=False)", "@mypyc_attr(serializable=True)"
# State declares these as i64, and mypyc lets no override take an int in that place.
NATIVE_ARGUMENTS = tuple(rf"def {name}\(\s*self,\s*\w+: " for name in ("apply", "redeal"))
LINES_SHOWN = 20


def compile_plug_in(top_module: str, games: Iterable[object]) -> Path:
    """A failure leaves any earlier build as it was."""
    if not (find_spec("mypyc") and find_spec("setuptools")):
        raise SetupError(
            'compiling needs the extra compile: pip install "mypy>=2.5,<2.6" setuptools'
        )
    sources, folder, package = (
        sources_of(top_module),
        folder_for(top_module),
        package_for(top_module),
    )
    digests = digests_of(sources)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        game_classes = {kind.__name__ for game in games for kind in type(game).__mro__}
        compiled = _copy(sources, draft / package, top_module, game_classes)
        _run_mypyc(draft, package, [str(path.relative_to(draft)) for path in compiled])
        for leftover in ("build", ".mypy_cache"):
            shutil.rmtree(draft / leftover, ignore_errors=True)
        (draft / MANIFEST).write_text(json.dumps(digests))
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    return folder


def _copy(
    sources: Mapping[str, Path], root: Path, top_module: str, game_classes: Collection[str]
) -> list[Path]:
    """Gives the files to compile."""
    texts = {"turnfold_ai/__init__.py": AI_EXPORTS}
    for name, path in sources.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".py":
            texts[name] = decode_source(path.read_bytes())
        else:
            shutil.copy(path, root / name)
    own = [text for name, text in texts.items() if name.startswith(top_module)]
    widened = [start for start in NATIVE_ARGUMENTS if _takes_an_int(start, own)]
    is_deep_copied = not any("def clone(" in text for text in own)
    for name, text in texts.items():
        if name.startswith("turnfold_engine/"):
            text = _for_compiled_states(text, widened)
        if name.startswith(top_module):
            text = _with_classes_marked(text, game_classes, is_deep_copied)
        text = _redirected(name, text, root.name, {*OURS, top_module})
        (root / name).write_text(text, encoding="utf-8")
    for folder in (root, root / "turnfold_engine/rules"):
        (folder / "__init__.py").touch()
    is_ours = tuple(f"{ours}/" for ours in OURS)
    return [
        root / name
        for name in texts
        if not name.endswith(INTERPRETED) and not (name.startswith(is_ours) and "__init__" in name)
    ]


def _takes_an_int(start: str, texts: Iterable[str]) -> bool:
    kinds = {kind for text in texts for kind in re.findall(rf"{start}(\w+)", text)}
    return "int" in kinds and "i64" not in kinds


def _for_compiled_states(text: str, widened: Iterable[str]) -> str:
    """A compiled State has no __dict__, so its default clone() needs mypyc's own way to copy."""
    for start in widened:
        text = re.sub(rf"({start})i64", r"\1int", text)
    return re.sub(r"def __([gs]etstate)__", r"def _unused_\1", text)


def _with_classes_marked(text: str, game_classes: Collection[str], is_deep_copied: bool) -> str:
    """A Game's class must stay a Python class, and a State's must not."""
    lines = ["" if line.strip() == NOT_NATIVE else line for line in text.split("\n")]
    for node in reversed(ast.parse("\n".join(lines)).body):
        if not isinstance(node, ast.ClassDef):
            continue
        has_init = any(getattr(member, "name", "") == "__init__" for member in node.body)
        if node.name in game_classes or (is_deep_copied and has_init):
            mark = NOT_NATIVE if node.name in game_classes else COPYABLE
            end = min([node.lineno, *(one.lineno for one in node.decorator_list)]) - 1
            # In place of blank lines if it can, so that an error names the right line.
            lines[end - 2 if lines[end - 2 : end] == ["", ""] else end : end] = IMPORT_MARKS, mark
    return "\n".join(lines)


def _redirected(name: str, text: str, package: str, tops: Collection[str]) -> str:
    """With its imports of those modules going to their copies. Each line keeps its number."""
    lines = text.split("\n")
    for node in ast.walk(ast.parse(text, name)):
        if isinstance(node, ast.ImportFrom) and not node.level and _top(node.module) in tops:
            line = lines[node.lineno - 1]
            lines[node.lineno - 1] = line.replace("from ", f"from {package}.", 1)
        elif isinstance(node, ast.Import) and any(_top(one.name) in tops for one in node.names):
            raise SetupError(
                f"{name}, line {node.lineno}: to compile, write this as from ... import"
            )
    return "\n".join(lines)


def _top(module: str | None) -> str:
    return (module or "").partition(".")[0]


def _run_mypyc(draft: Path, package: str, files: list[str]) -> None:
    variables = {name: value for name, value in os.environ.items() if name != "MYPYPATH"}
    done = subprocess.run(
        [sys.executable, "-c", SETUP, package, *files],
        cwd=draft,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode:
        said = done.stdout.replace(f"{package}/", "").replace(f"{package}.", "").splitlines()
        raise SetupError("\n".join(["mypyc could not compile it:", *said[-LINES_SHOWN:]]))
