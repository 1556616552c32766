"""`turnfold matches`."""

from itertools import islice

from turnfold_cli.commands.shared_flags import (
    json_flag,
    service_flags,
)
from turnfold_cli.flags import (
    command,
    flag,
    is_given,
)
from turnfold_cli.targets import Service
from turnfold_common import parsers
from turnfold_common.parsers import number

STATUSES = ("open", "playing", "finished")
MAX_LIMIT = 10**7


@command("matches")
@flag("--game", "NAME", "only this game's", default="")
@flag(
    "--status", "STATUS", f"only those that are {' or '.join(STATUSES)}", parsers.one_of(*STATUSES)
)
@flag("--player-id", "ID", "only this player's: all of them, unless --limit", parsers.player_id)
@flag(
    "--since",
    "DATE",
    "only those created since this ISO date or time, in UTC unless it has an offset",
    parsers.time_ms,
    parameter="since_ms",
)
@flag("--label", "KEY=VALUE", "only those with this label, or this key or value", default="")
@flag("--limit", "N", "the most to list", number(1, MAX_LIMIT), 20)
@service_flags
@json_flag
def matches(
    game: str,
    status: str | None,
    player_id: str | None,
    since_ms: int | None,
    label: str,
    limit: int,
    service: Service,
    as_json: bool,
) -> None:
    """List matches, newest first."""
    from turnfold.v1.match_pb2 import MatchStatus
    from turnfold_cli.output.errors import CommandError
    from turnfold_cli.output.match_list import print_matches
    from turnfold_cli.service_access import connected_client, operator_token

    wanted = MatchStatus.Value(f"MATCH_STATUS_{(status or 'unspecified').upper()}")
    if player_id and not is_given("limit"):
        limit = MAX_LIMIT
    with connected_client(service) as client:
        token = operator_token(service, client)
        if (player_id or label) and not token:
            needy = "--player-id" if player_id else "--label"
            raise CommandError(f"{needy} needs the operator's token in TURNFOLD_OPERATOR_TOKEN")
        every = client.list_matches(
            game, wanted, token, player_id=player_id or "", since_ms=since_ms or 0, label=label
        )
        found = list(islice(every, limit + 1))
    print_matches(found[:limit], has_more=len(found) > limit, as_json=as_json)
