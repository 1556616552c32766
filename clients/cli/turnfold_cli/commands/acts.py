"""`turnfold acts`."""

import json
from itertools import islice

from turnfold_cli.commands.shared_flags import json_flag, service_flags
from turnfold_cli.flags import command, flag
from turnfold_cli.targets import Service
from turnfold_common.parsers import number


@command("acts")
@flag("--limit", "N", "the most to list", number(1, 10**7), 20)
@service_flags
@json_flag
def acts(limit: int, service: Service, as_json: bool) -> None:
    """List what has been done with the operator's token, newest first."""
    from turnfold_cli.output.listing import as_plain_data, local_time, print_columns
    from turnfold_cli.service_access import as_operator

    with as_operator(service) as (client, token):
        found = list(islice(client.list_acts(token), limit))
    if as_json:
        print(json.dumps({"acts": list(map(as_plain_data, found))}))
    else:
        rows = [
            (local_time(a.time_ms), a.note.name, a.call, a.match_id, a.detail, a.note.reason)
            for a in found
        ]
        print_columns(("WHEN", "WHO", "CALL", "MATCH", "WHAT", "WHY"), rows)
