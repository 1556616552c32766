"""`turnfold replay`."""

import json
from pathlib import Path

from turnfold_cli.commands.shared_flags import (
    json_flag,
)
from turnfold_cli.flags import (
    command,
    flag,
    positional,
    switch,
)
from turnfold_common.parsers import number


@command("replay")
@positional("file", "FILE", "a record", Path)
@flag("--seat", "N", "show only what this seat saw; seats count from 0", number(0, 99))
@switch("--review", "have the AI rate each of the people's moves, or each of --seat's")
@json_flag
def replay(file: Path, seat: int | None, review: bool, as_json: bool) -> None:
    """Step through a record, with no server."""
    from turnfold_cli.output.errors import CommandError
    from turnfold_cli.records.files import UNREADABLE, UNSOUND, read_history
    from turnfold_cli.table.replay import Replay, summary
    from turnfold_cli.table.review import reviewed, seats_to_review
    from turnfold_cli.table.terminal import Terminal

    history, people, fault = read_history(file)
    if seat is not None and seat >= len(history[0].seats):
        raise CommandError(f"this match has seats 0 to {len(history[0].seats) - 1}", UNREADABLE)
    seats = seats_to_review(history, seat)
    if not as_json:
        terminal = Terminal()
        if fault:
            terminal.warn(f"only the first {len(history)} events of this record are sound.")
        if review:
            terminal.note("Reviewing, at about three moves a second...")
        reviews = {one.seq: one for one in reviewed(history, seats)} if review else {}
        Replay(terminal, history, people, seat, reviews).show()
    if fault:
        raise CommandError(f"{file}: {fault}", UNSOUND)
    if as_json:
        found = {"review": [one.as_json() for one in reviewed(history, seats)]} if review else {}
        print(json.dumps(summary(history[-1], people) | found))
