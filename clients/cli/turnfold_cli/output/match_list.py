"""A list of matches, in columns or as JSON."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from turnfold.v1.match_pb2 import MatchStatus, MatchSummary
from turnfold_cli.output.listing import as_plain_data, local_time, print_columns


def print_matches(shown: Sequence[MatchSummary], *, has_more: bool, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"matches": list(map(summary_data, shown)), "has_more": has_more}))
    elif shown:
        print_columns(("MATCH", "GAME", "CREATED", "STATUS", "SEATS"), [_row(m) for m in shown])
        if has_more:
            print(f"These are the newest {len(shown)}; --limit shows more.", file=sys.stderr)
    else:
        print("No matches.")


def summary_data(match: MatchSummary) -> dict[str, Any]:
    return as_plain_data(match) | {"status": _status(match)}


def _status(match: MatchSummary) -> str:
    return MatchStatus.Name(match.status).removeprefix("MATCH_STATUS_").lower()


def _row(match: MatchSummary) -> tuple[str, ...]:
    status = _status(match) + (f" ({match.end_reason})" if match.end_reason else "")
    seats = ["(open)" if seat.open else seat.name for seat in match.seats]
    for seat, score in enumerate(match.scores):
        seats[seat] += f" {score}" + " (won)" * (seat in match.winners)
    status += ", private" * match.private
    return match.match_id, match.game, local_time(match.created_ms), status, ", ".join(seats)
