"""`turnfold play`."""

import re
from functools import partial

from turnfold_cli.commands.shared_flags import (
    components_flag,
    options_flag,
    service_flags,
)
from turnfold_cli.flags import (
    command,
    flag,
    flag_group,
    is_typed,
    positional,
    switch,
)
from turnfold_cli.table.choices import Choices
from turnfold_cli.targets import Service
from turnfold_common import parsers
from turnfold_common.parsers import number

# The data folder's service may belong to another table, and end with it. Then we start our own.
LOCAL_RETRY_S = 3
REMOTE_RETRY_S = 300


def _offer_kinds(text: str) -> list[str]:
    kind = parsers.one_of("draw", "take-back", "pause")
    return [kind(re.sub(r"(?i)take.?back", "take-back", name)) for name in parsers.names(text)]


@command("play")
@flag_group(
    "choices",
    Choices,
    positional("game", "GAME", "its name", count="optional"),
    positional(
        "seats",
        "SEAT",
        "in playing order: easy, medium, hard, level-1 to level-10, bot:NAME, MODULE:FUNCTION, "
        "FILE.npz, open (for somebody at another keyboard), me, or the name of a person at this "
        "one. With no person named, you sit first",
        count="any",
    ),
    options_flag,
    components_flag,
    switch("--hints", "let every seat ask for hints, in a new match"),
    flag("--turn-s", "N", "seconds for a person's turn, in a new match", number(1, 2_592_000)),
    flag("--bank-s", "N", "seconds for all of a person's turns together", number(1, 7_776_000)),
    flag("--increment-s", "N", "seconds that each turn adds to that bank", number(0, 2_592_000)),
    switch("--hand-to-ai", "a seat that runs out of time goes to the AI, until it is reclaimed"),
    flag("--offers", "KIND,...", "allow offers of a draw, a take-back or a pause", _offer_kinds),
    switch("--new", "start a new match, without offering to resume one"),
    switch("--watch", "take no seat, and only watch"),
    flag("--match", "ID", "resume, join or watch this match"),
    switch("--join", "with --match: take an open seat, even if you hold another"),
    flag("--token", "TOKEN", "with --match: a seat's token, or the invitation", parsers.token, ""),
)
@service_flags
def play(choices: Choices, service: Service) -> None:
    """Play in the terminal."""
    from turnfold_cli.output.errors import CommandError, warn_of_the_build
    from turnfold_cli.service_access import backend_token, connected_client, saved_seats
    from turnfold_cli.table.play_session import PlaySession

    if is_typed("token") and not choices.match:
        raise CommandError("--token goes with --match")
    warn_of_the_build()
    retry_s = REMOTE_RETRY_S if service.server else LOCAL_RETRY_S
    connect = partial(connected_client, service, workers=1, retry_s=retry_s)
    PlaySession(choices, service, saved_seats(service), partial(backend_token, service)).play(
        connect
    )
