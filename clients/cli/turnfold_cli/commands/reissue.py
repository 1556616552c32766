"""`turnfold reissue`."""

import json
import sys

from turnfold_cli.commands.shared_flags import (
    Note,
    json_flag,
    match_positional,
    note_flags,
    service_flags,
)
from turnfold_cli.flags import (
    command,
    positional,
)
from turnfold_cli.targets import Service
from turnfold_common.parsers import number


@command("reissue")
@match_positional
@positional("seat", "SEAT", "from 0", number(0, 99))
@note_flags
@service_flags
@json_flag
def reissue(match_id: str, seat: int, note: Note, service: Service, as_json: bool) -> None:
    """Replace a seat's lost token, and print the new one."""
    from turnfold_cli.output.errors import printable
    from turnfold_cli.service_access import as_operator

    with as_operator(service) as (client, token):
        seat_token = client.reissue_token(match_id, seat, token, by=note.by, reason=note.reason)
    if as_json:
        print(json.dumps({"match_id": match_id, "seat": seat, "seat_token": seat_token}))
    else:
        resume = f"turnfold play --match {match_id} --token TOKEN"
        print(printable(f"The old token is void. With this one, run: {resume}"), file=sys.stderr)
        print(printable(seat_token))
