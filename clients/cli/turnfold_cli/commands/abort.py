"""`turnfold abort`."""

import json
from argparse import Namespace

from turnfold_cli.connecting import as_operator
from turnfold_cli.output.errors import printable


def run(arguments: Namespace) -> int:
    with as_operator(arguments) as (client, token):
        view = client.abort_match(arguments.match, token)
    if arguments.json:
        print(json.dumps({"match_id": view.match_id, "end_reason": view.end_reason}))
    else:
        print(printable(f"Match {view.match_id} is aborted. Nobody wins."))
    return 0
