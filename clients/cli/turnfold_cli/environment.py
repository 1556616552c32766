"""The data folder and the secrets that a command runs with."""

import os
from argparse import Namespace

from platformdirs import user_data_path

from turnfold_cli.reporting import CommandError
from turnfold_service.embedded.data_folder import DataFolder


def data_folder(arguments: Namespace) -> DataFolder:
    return DataFolder(arguments.data or user_data_path("turnfold"))


def secret(role: str) -> str:
    """The worker's or the operator's token. Neither has a flag, which `ps` would show."""
    variable = f"TURNFOLD_{role.upper()}_TOKEN"
    token = os.environ.get(variable, "").replace("\ufeff", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise CommandError(f"{variable} may hold only printable ASCII characters")
    return token
