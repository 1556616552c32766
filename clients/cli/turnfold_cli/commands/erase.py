"""`turnfold erase`."""

import json

from turnfold_cli.commands.shared_flags import Note, json_flag, note_flags, service_flags
from turnfold_cli.flags import command, positional
from turnfold_cli.targets import Service
from turnfold_common import parsers


@command("erase")
@positional(
    "player_id",
    "PLAYER_ID",
    "a JWT's sub or a guest's ID; or MATCH_ID/SEAT, for a name that is no player's",
    parsers.player_id,
)
@note_flags
@service_flags
@json_flag
def erase(player_id: str, note: Note, service: Service, as_json: bool) -> None:
    """Remove a player's ID and names from every match, and end their tokens."""
    from turnfold_cli.output.errors import printable
    from turnfold_cli.service_access import as_operator, saved_seats
    from turnfold_cli.table.saved_guest import SavedGuest

    with as_operator(service) as (client, token):
        cleared = client.erase_player(player_id, token, by=note.by, reason=note.reason).matches
        SavedGuest(saved_seats(service), client).erase(player_id)
    if as_json:
        print(json.dumps({"player_id": player_id, "erased": True, "matches": cleared}))
    elif cleared:
        plural = "es" * (cleared > 1)
        print(printable(f"Player {player_id!r} is erased from {cleared} match{plural}."))
    else:
        print(printable(f"Player {player_id!r} is erased. No match had that exact ID."))
