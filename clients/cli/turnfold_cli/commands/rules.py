"""`turnfold rules`."""

import json

from turnfold_cli.commands.shared_flags import Note, json_flag, note_flags, service_flags
from turnfold_cli.flags import command, positional
from turnfold_cli.targets import Service
from turnfold_common.parsers import number


@command("rules")
@positional("game", "GAME", "the game whose default is to change", count="optional")
@positional(
    "version", "VERSION", "the rules version for its new matches", number(1, 10**9), "optional"
)
@note_flags
@service_flags
@json_flag
def rules(
    game: str | None, version: int | None, note: Note, service: Service, as_json: bool
) -> None:
    """List the versions of the games' rules, or choose a game's default."""
    from turnfold_cli.output.errors import CommandError
    from turnfold_cli.output.listing import as_plain_data, print_columns
    from turnfold_cli.service_access import as_operator

    if game and not version:
        raise CommandError("give a VERSION after the game, or neither to list them", 2)
    with as_operator(service) as (client, token):
        if game and version:
            client.set_default_rules(game, version, token, by=note.by, reason=note.reason)
        found = client.get_status(token).rules
    if as_json:
        print(json.dumps({"rules": list(map(as_plain_data, found))}))
    else:
        rows = [
            (one.game, one.rules_version, "yes" * one.is_default, one.servers, one.workers)
            for one in found
        ]
        print_columns(("GAME", "VERSION", "DEFAULT", "SERVERS", "WORKERS"), rows)
