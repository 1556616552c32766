"""`turnfold delete`."""

import json
from argparse import Namespace

from turnfold_cli.connecting import as_operator
from turnfold_cli.output.errors import printable


def run(arguments: Namespace) -> int:
    with as_operator(arguments) as (client, token):
        client.delete_match(arguments.match, token)
    if arguments.json:
        print(json.dumps({"match_id": arguments.match, "deleted": True}))
    else:
        print(printable(f"Match {arguments.match} is deleted."))
    return 0
