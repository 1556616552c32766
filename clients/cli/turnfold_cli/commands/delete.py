"""`turnfold delete`."""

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


@command("delete")
@match_positional
@note_flags
@service_flags
@json_flag
def delete(match_id: str, note: Note, service: Service, as_json: bool) -> None:
    """Remove a match and its players' names, for good."""
    from turnfold_cli.output.errors import printable
    from turnfold_cli.service_access import as_operator

    with as_operator(service) as (client, token):
        client.delete_match(match_id, token, by=note.by, reason=note.reason)
    if as_json:
        print(json.dumps({"match_id": match_id, "deleted": True}))
    else:
        print(printable(f"Match {match_id} is deleted."))
