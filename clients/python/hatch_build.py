"""Adds the generated `turnfold.v1` modules, which the repository keeps beside the protos."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GeneratedModules(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A source archive has its own copy, and no repository around it.
        if not Path(self.root, "turnfold").is_dir():
            build_data["force_include"]["../../protos/turnfold"] = "turnfold"
