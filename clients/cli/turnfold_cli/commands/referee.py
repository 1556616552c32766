"""`turnfold rule` and `turnfold add-time`."""

import json

from turnfold_cli.commands.shared_flags import by_flag, json_flag, match_positional, service_flags
from turnfold_cli.flags import command, flag, positional, switch
from turnfold_cli.targets import Service
from turnfold_common import parsers
from turnfold_common.parsers import number

seat_number = number(0, 99)
reason_flag = flag("--reason", "TEXT", "why, for the players and the log", default="")


def _seats(text: str) -> list[int]:
    return list(map(seat_number, parsers.names(text)))


@command("rule")
@match_positional
@reason_flag
@by_flag
@flag("--forfeit", "SEAT,...", "the seats that forfeit, from 0", _seats)
@switch("--draw", "end it as a draw")
@service_flags
@json_flag
def rule(
    match_id: str,
    reason: str,
    by: str,
    forfeit: list[int] | None,
    draw: bool,
    service: Service,
    as_json: bool,
) -> None:
    """End a match with forfeits, a draw, or else no result."""
    from turnfold_cli.output.errors import CommandError, printable
    from turnfold_cli.service_access import as_operator

    if not reason:
        raise CommandError("a ruling needs a --reason, which the players are shown")
    with as_operator(service) as (client, token):
        view = client.end_match(
            match_id, token, reason=reason, forfeits=forfeit or (), draw=draw, by=by
        )
    if as_json:
        result = {"end_reason": view.end_reason, "winners": list(view.winners)}
        print(json.dumps({"match_id": view.match_id} | result))
    else:
        winners = " and ".join(f"seat {seat}" for seat in view.winners) or "nobody"
        print(printable(f"Match {view.match_id} is over ({view.end_reason}), won by {winners}."))


@command("add-time")
@match_positional
@positional("seat", "SEAT", "from 0", seat_number)
@positional("add_s", "SECONDS", "how much to add", number(1, 2_592_000))
@reason_flag
@by_flag
@service_flags
@json_flag
def add_time(
    match_id: str, seat: int, add_s: int, reason: str, by: str, service: Service, as_json: bool
) -> None:
    """Add time to a seat's clock."""
    from turnfold_cli.output.errors import printable
    from turnfold_cli.service_access import as_operator

    with as_operator(service) as (client, token):
        view = client.adjust_clock(match_id, seat, add_s, token, reason=reason, by=by)
    if as_json:
        clocks = {"remaining_ms": list(view.remaining_ms), "deadline_ms": view.deadline_ms}
        print(json.dumps({"match_id": view.match_id} | clocks))
    else:
        print(printable(f"Seat {seat} of match {view.match_id} has {add_s:,} s more."))
