"""What the flags of `serve` and `up` ask for."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turnfold_cli.targets import Store

USUAL_HTTP_PORT = 8080


@dataclass(frozen=True)
class ServerFlags:
    settings: Mapping[str, Any]
    """Those fields of `Settings` that a flag or a variable gave."""
    store: Store
    signing_key_file: Path | None
    retired_keys: str | None
    log_json: bool
    as_json: bool
