"""An event of the feed as JSON, which is the same in a printed line and in a webhook."""

import json

from turnfold.v1.match_service_pb2 import EventKind, WatchEventsResponse
from turnfold_cli.output.match_list import summary_data

KINDS = {number: name.removeprefix("EVENT_KIND_").lower() for name, number in EventKind.items()}


def event_id(event: WatchEventsResponse) -> str:
    """The same in every repeat of the event, which its cursor is not."""
    return f"{event.summary.match_id}-{event.summary.seq}-{_kind(event)}"


def event_json(event: WatchEventsResponse) -> str:
    fields = {"id": event_id(event), "kind": _kind(event), "cursor": event.cursor}
    return json.dumps(fields | {"summary": summary_data(event.summary)})


def print_line(event: WatchEventsResponse) -> None:
    # One write with its line feed, so that a kill cannot leave the next run's line joined to it.
    print(event_json(event) + "\n", end="", flush=True)


def _kind(event: WatchEventsResponse) -> str:
    """A later release's kind is passed on by its number: the receiver may know it."""
    return KINDS.get(event.kind, str(event.kind))
