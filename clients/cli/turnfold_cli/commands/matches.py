"""`turnfold matches`."""

import sys
from itertools import islice

from turnfold_cli.commands.shared_flags import (
    json_flag,
    service_flags,
)
from turnfold_cli.flags import (
    command,
    flag,
)
from turnfold_cli.targets import Service
from turnfold_common import parsers
from turnfold_common.parsers import number

STATUSES = ("open", "playing", "finished")


@command("matches")
@flag("--game", "NAME", "only this game's", default="")
@flag(
    "--status", "STATUS", f"only those that are {' or '.join(STATUSES)}", parsers.one_of(*STATUSES)
)
@flag("--limit", "N", "the most to list", number(1, 10**7), 20)
@service_flags
@json_flag
def matches(game: str, status: str | None, limit: int, service: Service, as_json: bool) -> None:
    """List matches, newest first."""
    from turnfold.v1.match_pb2 import MatchStatus
    from turnfold_cli.output.match_list import print_matches
    from turnfold_cli.service_access import connected_client, operator_tokens
    from turnfold_client import TurnfoldError

    wanted = MatchStatus.Value(f"MATCH_STATUS_{(status or 'unspecified').upper()}")
    with connected_client(service) as client:
        token = next(iter(operator_tokens(service)), "")
        try:
            found = list(islice(client.list_matches(game, wanted, token), limit + 1))
        except TurnfoldError as error:
            if not token or error.reason != "WRONG_TOKEN":
                raise
            print("The operator's token was rejected: listing public matches.", file=sys.stderr)
            found = list(islice(client.list_matches(game, wanted), limit + 1))
    print_matches(found[:limit], has_more=len(found) > limit, as_json=as_json)
