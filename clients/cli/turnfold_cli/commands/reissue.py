"""`turnfold reissue`."""

import json
import sys
from argparse import Namespace

from turnfold_cli.connecting import as_operator
from turnfold_cli.output.errors import printable


def run(arguments: Namespace) -> int:
    with as_operator(arguments) as (client, token):
        seat_token = client.reissue_token(arguments.match, arguments.seat, token)
    if arguments.json:
        facts = {"match_id": arguments.match, "seat": arguments.seat, "seat_token": seat_token}
        print(json.dumps(facts))
    else:
        resume = f"turnfold play --match {arguments.match} --token TOKEN"
        print(printable(f"The old token is void. With this one, run: {resume}"), file=sys.stderr)
        print(printable(seat_token))
    return 0
