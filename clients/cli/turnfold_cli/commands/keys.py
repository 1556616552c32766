"""`turnfold keys`."""

import json
from argparse import Namespace

from turnfold_cli.connecting import connected_client
from turnfold_cli.output.errors import CommandError, printable
from turnfold_engine.records.signatures import public_key_of
from turnfold_service.admin.key_files import make_signing_key


def run(arguments: Namespace) -> int:
    if arguments.generate:
        keys = {public_key_of(make_signing_key(arguments.generate)): True}
    else:
        with connected_client(arguments) as client:
            keys = {key.public_key: key.current for key in client.list_keys()}
    if not keys:
        raise CommandError("the service has no signing key, so it signs nothing")
    if arguments.json:
        print(json.dumps({"keys": [{"public_key": k, "current": now} for k, now in keys.items()]}))
    else:
        for key, is_current in keys.items():
            print(printable(f"{key}  # {'current' if is_current else 'retired'}"))
    return 0
