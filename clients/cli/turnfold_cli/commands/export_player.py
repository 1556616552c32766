"""`turnfold export-player`."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from turnfold_cli.commands.shared_flags import service_flags
from turnfold_cli.flags import command, flag, positional
from turnfold_cli.targets import Service
from turnfold_common import parsers


@command("export-player")
@positional("player_id", "PLAYER_ID", "a JWT's sub or a guest's ID", parsers.player_id)
@flag("-o --output", "FILE", "where to write it (default: standard output)", Path)
@service_flags
def export_player(player_id: str, output: Path | None, service: Service) -> None:
    """Write all that is kept about one player, and nothing about anybody else."""
    from turnfold_cli.output.errors import printable
    from turnfold_cli.output.listing import as_plain_data
    from turnfold_cli.service_access import as_operator
    from turnfold_common.files import write_atomically

    with as_operator(service) as (client, token):
        parts = sorted(client.export_player(player_id, token), key=lambda part: part.created_ms)
    matches = [_with_dates(as_plain_data(part)) for part in parts]
    text = json.dumps({"player_id": player_id, "matches": matches}, indent=2, ensure_ascii=False)
    if output is None or str(output) == "-":
        sys.stdout.buffer.write(f"{text}\n".encode())
    else:
        write_atomically(output, f"{text}\n".encode(), mode=0o600)
    said = f"Player {player_id!r} is in {len(matches)} match{'es' * (len(matches) != 1)}."
    print(
        printable(said if matches else f"No match has the exact ID {player_id!r}."), file=sys.stderr
    )


def _with_dates(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields with each time as a date, since a person is to read them."""
    dated: dict[str, Any] = {}
    for name, value in fields.items():
        if name.endswith("_ms"):
            moment = datetime.fromtimestamp(value / 1000, UTC).isoformat(timespec="milliseconds")
            dated[name.removesuffix("_ms")] = moment if value else None
        else:
            dated[name] = list(map(_with_dates, value)) if name == "events" else value
    return dated
