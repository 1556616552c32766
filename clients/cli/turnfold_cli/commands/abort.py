"""`turnfold abort`."""

import json

from turnfold_cli.commands.shared_flags import (
    Note,
    json_flag,
    match_positional,
    note_flags,
    service_flags,
)
from turnfold_cli.flags import (
    command,
)
from turnfold_cli.targets import Service


@command("abort")
@match_positional
@note_flags
@service_flags
@json_flag
def abort(match_id: str, note: Note, service: Service, as_json: bool) -> None:
    """End a match with no winner."""
    from turnfold_cli.output.errors import printable
    from turnfold_cli.service_access import as_operator

    with as_operator(service) as (client, token):
        view = client.abort_match(match_id, token, by=note.by, reason=note.reason)
    if as_json:
        print(json.dumps({"match_id": view.match_id, "end_reason": view.end_reason}))
    else:
        print(printable(f"Match {view.match_id} is aborted. Nobody wins."))
