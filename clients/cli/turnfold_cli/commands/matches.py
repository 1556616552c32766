"""`turnfold matches`."""

import json
import sys
from argparse import Namespace
from itertools import islice

from turnfold.v1.match_pb2 import MatchStatus, MatchSummary
from turnfold_cli.connecting import connected_client, operator_tokens
from turnfold_cli.output.listing import as_plain_data, local_time, print_columns
from turnfold_client import Client, TurnfoldError


def run(arguments: Namespace) -> int:
    with connected_client(arguments) as client:
        found = _list(client, arguments)
    shown, has_more = found[: arguments.limit], len(found) > arguments.limit
    if arguments.json:
        listed = [as_plain_data(match) | {"status": _status(match)} for match in shown]
        print(json.dumps({"matches": listed, "has_more": has_more}))
    elif shown:
        print_columns(("MATCH", "GAME", "CREATED", "STATUS", "SEATS"), [_row(m) for m in shown])
        if has_more:
            print(f"These are the newest {len(shown)}; --limit shows more.", file=sys.stderr)
    else:
        print("No matches.")
    return 0


def _list(client: Client, arguments: Namespace) -> list[MatchSummary]:
    """One more than is to be shown, if there is one."""
    status = MatchStatus.Value(f"MATCH_STATUS_{(arguments.status or 'unspecified').upper()}")

    def seen_with(token: str) -> list[MatchSummary]:
        return list(islice(client.list_matches(arguments.game, status, token), arguments.limit + 1))

    if tokens := operator_tokens(arguments):
        try:
            return seen_with(tokens[0])
        except TurnfoldError as error:
            if error.reason != "WRONG_TOKEN":
                raise
            print("The operator's token was refused: listing public matches.", file=sys.stderr)
    return seen_with("")


def _status(match: MatchSummary) -> str:
    return MatchStatus.Name(match.status).removeprefix("MATCH_STATUS_").lower()


def _row(match: MatchSummary) -> tuple[str, ...]:
    status = _status(match) + (f" ({match.end_reason})" if match.end_reason else "")
    seats = ["(open)" if seat.open else seat.name for seat in match.seats]
    for seat, score in enumerate(match.scores):
        seats[seat] += f" {score}" + " (won)" * (seat in match.winners)
    status += ", private" * match.private
    return match.match_id, match.game, local_time(match.created_ms), status, ", ".join(seats)
