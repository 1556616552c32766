"""Where builds are kept, and whether one still matches its sources."""

import hashlib
import json
import logging
import sys
import sysconfig
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from turnfold_engine import WithComponents

MANIFEST = "manifest.json"
# What a build needs of Turnfold.
OURS = {
    "turnfold_engine": (
        "__init__.py",
        "rules/cards/*.py",
        *(
            f"rules/{name}.py"
            for name in ("game", "state", "component_file", "errors", "rng", "rounds", "text")
        ),
    ),
    "turnfold_ai": ("search/*.py",),
}

logger = logging.getLogger(__name__)


class Build:
    """Its modules have their usual names, inside a package of its own."""

    def __init__(self, package: str) -> None:
        self._package = package
        self.search = f"{package}.turnfold_ai.search"
        self.think = import_module(f"{self.search}.driver").think
        self.rng = import_module(f"{package}.turnfold_engine").Rng

    def copy_of(self, instance: object) -> Any:
        kind = type(instance)
        copy = getattr(import_module(f"{self._package}.{kind.__module__}"), kind.__name__)()
        if isinstance(instance, WithComponents):
            return copy.with_components(instance.component_set)
        return copy


def package_for(top_module: str) -> str:
    return f"turnfold_compiled_{top_module}"


def folder_for(top_module: str) -> Path:
    """Each environment has its own, since a build needs the libraries that it was made with."""
    place = hashlib.sha256(f"{sys.prefix} {sysconfig.get_config_var('SOABI')}".encode())
    return user_cache_path("turnfold") / "compiled" / f"{top_module}-{place.hexdigest()[:12]}"


def sources_of(top_module: str) -> dict[str, Path]:
    """The plug-in's files and ours, by their place in a build."""
    sources = {}
    for name, patterns in {**OURS, top_module: ("**/*",)}.items():
        spec = find_spec(name)
        if spec is None or not spec.origin:
            raise ModuleNotFoundError(name)
        origin = Path(spec.origin)
        if spec.submodule_search_locations is None:
            sources[f"{name}.py"] = origin.with_name(f"{name}.py")
            continue
        for path in (path for pattern in patterns for path in origin.parent.glob(pattern)):
            if path.is_file() and path.suffix not in (".pyc", ".so"):
                sources[f"{name}/{path.relative_to(origin.parent)}"] = path
    return sources


def digests_of(sources: Mapping[str, Path]) -> dict[str, str]:
    code = {name: path for name, path in sources.items() if path.suffix != ".npz"}
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in code.items()}


def changed_sources(top_module: str) -> list[str] | None:
    """None if there is no build."""
    manifest = folder_for(top_module) / MANIFEST
    if not manifest.exists():
        return None
    built, present = json.loads(manifest.read_text()), digests_of(sources_of(top_module))
    return sorted({name for name, _ in built.items() ^ present.items()})


def build_of(game: object) -> Build | None:
    return _build_of(type(game).__module__.partition(".")[0])


@cache
def _build_of(top_module: str) -> Build | None:
    if changed := changed_sources(top_module):
        advice = "%s has changed, so its build is stale and is not used; run: turnfold compile %s"
        logger.warning(advice, changed[0], top_module)
    if changed != []:
        return None
    sys.path.append(str(folder_for(top_module)))
    return Build(package_for(top_module))
