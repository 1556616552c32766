"""The data folder and the secrets that a command runs with."""

import os
from argparse import Namespace

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from platformdirs import user_data_path

from turnfold_cli.output.errors import CommandError
from turnfold_local.data_folder import DataFolder
from turnfold_service.admin.key_files import read_signing_key


def data_folder(arguments: Namespace) -> DataFolder:
    return DataFolder(arguments.data or user_data_path("turnfold"))


def secret(role: str) -> str:
    """The worker's or the operator's token. Neither has a flag, which `ps` would show."""
    return _secret_in(f"TURNFOLD_{role.upper()}_TOKEN")


def api_key() -> str:
    return _secret_in("TURNFOLD_API_KEY")


def _secret_in(variable: str) -> str:
    token = os.environ.get(variable, "").replace("\ufeff", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise CommandError(f"{variable} may hold only printable ASCII characters")
    return token


def signing_key(arguments: Namespace) -> Ed25519PrivateKey | None:
    """The one that was named, or else the data folder's own if its Redis is the one in use."""
    if arguments.signing_key:
        return read_signing_key(arguments.signing_key)
    return None if arguments.redis else data_folder(arguments).signing_key()
