"""`turnfold bot-token`."""

import json
from argparse import Namespace

from turnfold_cli.environment import data_folder, secret
from turnfold_cli.output.errors import CommandError
from turnfold_service.handlers import validation
from turnfold_service.handlers.auth import bot_token


def run(arguments: Namespace) -> int:
    bot, folder = (
        validation.ai(f"bot:{arguments.name.removeprefix('bot:')}"),
        data_folder(arguments),
    )
    if not (secret("worker") or (folder.path / "redis").is_dir()):
        raise CommandError("set TURNFOLD_WORKER_TOKEN to the service's worker token")
    token = bot_token(secret("worker") or folder.token("worker"), bot)
    print(json.dumps({"ai": bot, "token": token}) if arguments.json else token)
    return 0
