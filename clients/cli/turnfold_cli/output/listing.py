"""What the commands that list things print: columns, times and JSON."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from google.protobuf.message import Message
from rich.cells import cell_len

from turnfold_cli.output.errors import printable


def print_columns(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """One line for each row, however narrow the terminal, so that grep and copying work."""
    lines = [[printable(str(cell)).replace("\n", " ") for cell in row] for row in [headings, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
        print("  ".join(cells).rstrip())


def local_time(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms / 1000):%Y-%m-%d %H:%M}"


def utc_date_and_time(time_ms: int) -> tuple[str, str]:
    try:
        moment = datetime.fromtimestamp(time_ms // 1000, UTC)
    except (OverflowError, ValueError, OSError):
        # A record may state any time.
        return "Past the year 9999", "--:--:--"
    return f"{moment:%Y-%m-%d}", f"{moment:%H:%M:%S}"


def as_plain_data(message: Message) -> dict[str, Any]:
    """Every field by its name in the proto. Protobuf's own JSON would quote 64-bit numbers."""

    def plain(value: object) -> object:
        return as_plain_data(value) if isinstance(value, Message) else value

    data: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if isinstance(value, Mapping):
            data[field.name] = {key: plain(value[key]) for key in sorted(value)}
        elif field.is_repeated:
            data[field.name] = [plain(item) for item in value]
        else:
            is_unset = field.has_presence and not message.HasField(field.name)
            data[field.name] = None if is_unset else plain(value)
    return data
