"""`turnfold export`."""

import sys
from argparse import Namespace

from turnfold_cli.environment import data_folder, secret
from turnfold_cli.local_service import service_address
from turnfold_cli.saved_seats import SavedSeats
from turnfold_client import Client
from turnfold_service.files import write_whole


def run(arguments: Namespace) -> int:
    with service_address(arguments, workers=0) as address, Client(address, retry_s=10) as client:
        record = client.export_match(arguments.match, _token(arguments)).encode()
    if arguments.output is None or str(arguments.output) == "-":
        sys.stdout.buffer.write(record)
    else:
        write_whole(arguments.output, record)
        events = record.count(b"\n") - 1
        print(f"Wrote {events} events to {arguments.output}", file=sys.stderr)
    return 0


def _token(arguments: Namespace) -> str:
    if given := arguments.token or secret("operator"):
        return str(given)
    if not arguments.server:
        # Whoever can read the data folder is its operator.
        return data_folder(arguments).token("operator")
    saved = SavedSeats(arguments).find(arguments.match)
    return next(iter(saved.tokens.values()), "") if saved else ""
