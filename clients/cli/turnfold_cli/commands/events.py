"""`turnfold events`."""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from turnfold_cli.commands.shared_flags import data_flag, tls_flags
from turnfold_cli.flags import command, flag, flag_group
from turnfold_cli.targets import Service
from turnfold_common import parsers
from turnfold_common.parsers import number

WRONG_USAGE = 2


@command("events")
@flag("--cursor-file", "FILE", "keep the place in the feed here, and resume from it", Path)
@flag("--kinds", "KIND,...", "only events of these kinds, such as started,ended", parsers.names)
@flag("--part", "N", "which of the parts to follow, from 0", number(0, 63), 0)
@flag("--parts", "N", "how many readers share the feed", number(1, 64), 1)
@flag("--webhook", "URL", "post each event here as a Standard Webhook", parsers.http_url)
@flag(
    "--webhook-secret-file",
    "FILE",
    "holds the secret that signs them (default: the secret in TURNFOLD_WEBHOOK_SECRET)",
    Path,
)
@flag_group(
    "service",
    Service,
    flag("--server", "HOST:PORT", "the service (default: the data folder's)", parsers.address),
    data_flag,
    tls_flags,
)
def events(
    cursor_file: Path | None,
    kinds: list[str] | None,
    part: int,
    parts: int,
    webhook: str | None,
    webhook_secret_file: Path | None,
    service: Service,
) -> None:
    """Print every match's events as JSON Lines, or post them."""
    from turnfold_cli.feed.backlog import Backlog
    from turnfold_cli.feed.cursor import kept_cursor
    from turnfold_cli.feed.lines import Lines
    from turnfold_cli.feed.relay import Wanted, relay
    from turnfold_cli.output.errors import CommandError
    from turnfold_cli.output.logs import start_logging
    from turnfold_client.requests import event_kinds
    from turnfold_common.processes import outlive_hang_ups

    if part >= parts:
        raise CommandError("--part counts from 0, and so must be below --parts", WRONG_USAGE)
    try:
        wanted = Wanted(event_kinds(kinds or ()), part, parts)
    except ValueError as error:
        raise CommandError(str(error), WRONG_USAGE) from None
    outlive_hang_ups()
    receiver = None
    if webhook:
        from turnfold_cli.feed.webhook import Webhook, read_secrets

        if not cursor_file:
            message = "--webhook needs --cursor-file, or each start would post the whole feed again"
            raise CommandError(message, WRONG_USAGE)
        receiver = Webhook(webhook, *read_secrets(webhook_secret_file))
    start_logging(as_json=False)
    with kept_cursor(cursor_file) as cursor, closing(Backlog(cursor)) as backlog:
        if receiver:
            relay(service, wanted, cursor, backlog, partial(receiver.deliver, pause=backlog.pause))
        lines = Lines(sys.stdout.fileno(), keeps_cursor=bool(cursor_file))
        relay(service, wanted, cursor, backlog, lines.deliver)
