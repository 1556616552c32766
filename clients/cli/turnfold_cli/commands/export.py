"""`turnfold export`."""

import sys
from argparse import Namespace

from turnfold_cli.connecting import connected_client, operator_tokens
from turnfold_cli.table.saved_seats import SavedSeats
from turnfold_client import Client, TurnfoldError
from turnfold_common.files import write_atomically


def run(arguments: Namespace) -> int:
    with connected_client(arguments) as client:
        record = _export(client, arguments).encode()
    if arguments.output is None or str(arguments.output) == "-":
        sys.stdout.buffer.write(record)
    else:
        write_atomically(arguments.output, record)
        events = record.count(b"\n") - 1
        print(f"Wrote {events} events to {arguments.output}", file=sys.stderr)
    return 0


def _export(client: Client, arguments: Namespace) -> str:
    if arguments.token:
        return client.export_match(arguments.match, arguments.token)
    saved = SavedSeats(arguments).find(arguments.match)
    # A token that the user did not ask for must not stand between them and a public match.
    for token in [*operator_tokens(arguments), *(saved.tokens.values() if saved else ())]:
        try:
            return client.export_match(arguments.match, token)
        except TurnfoldError as error:
            if error.reason != "WRONG_TOKEN":
                raise
    return client.export_match(arguments.match)
