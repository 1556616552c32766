"""What the flags of `serve` and `up` ask for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from turnfold_cli.targets import Store

USUAL_HTTP_PORT = 8080


class ServerFlags(NamedTuple):
    settings: Mapping[str, Any]
    """Those fields of `Settings` that a flag or a variable gave."""
    store: Store
    signing_key_file: Path | None
    retired_keys: str | None
    log_json: bool
    as_json: bool
