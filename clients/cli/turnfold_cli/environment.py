"""The secrets that a command reads from variables. None has a flag, which `ps` would show."""

import os

from turnfold_cli.output.errors import CommandError
from turnfold_common.text import trimmed

PREVIOUS = "_PREVIOUS"
WEBHOOK_SECRET = "TURNFOLD_WEBHOOK_SECRET"


def secret(role: str) -> str:
    """Return the worker's, the operator's, support's or the backend's token."""
    return secret_in(f"TURNFOLD_{role.upper()}_TOKEN")


def api_key() -> str:
    return secret_in("TURNFOLD_API_KEY")


def secret_in(variable: str) -> str:
    token = trimmed(os.environ.get(variable, ""))
    if not (token.isascii() and token.isprintable()):
        raise CommandError(f"{variable} may hold only printable ASCII characters")
    return token
