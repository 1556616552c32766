"""Follows the feed through any outage, and moves the cursor only past what was delivered."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from grpc import StatusCode

from turnfold.v1.match_service_pb2 import EventKind, WatchEventsResponse
from turnfold_cli.feed.backlog import Backlog
from turnfold_cli.feed.backoff import pauses_s
from turnfold_cli.feed.cursor import Cursor
from turnfold_cli.output.errors import CommandError, printable
from turnfold_cli.service_access import backend_token, connected_client, credentials
from turnfold_cli.targets import Service
from turnfold_client import TurnfoldError
from turnfold_local.data_folder import data_folder

MAX_PAUSE_S = 5
# A proxy that cuts a stream gives INTERNAL or UNKNOWN.
PASSING_CODES = (
    StatusCode.UNAVAILABLE,
    StatusCode.CANCELLED,
    StatusCode.DEADLINE_EXCEEDED,
    StatusCode.RESOURCE_EXHAUSTED,
    StatusCode.INTERNAL,
    StatusCode.UNKNOWN,
)
LOST_PLACE_CODES = (StatusCode.OUT_OF_RANGE, StatusCode.DATA_LOSS)

Deliver = Callable[[WatchEventsResponse], None]
"""Returns once the event is safely with its receiver."""

logger = logging.getLogger(__name__)


class Wanted(NamedTuple):
    """Which of the feed's events to follow, as WatchEvents takes them."""

    kinds: Sequence[EventKind.ValueType]
    part: int
    parts: int


def relay(
    service: Service, wanted: Wanted, cursor: Cursor, backlog: Backlog, deliver: Deliver
) -> NoReturn:
    if credentials(service) and not service.server:
        raise CommandError("TLS needs --server; the data folder's service is reached without it")
    threading.Thread(target=_fill, args=(service, wanted, cursor, backlog), daemon=True).start()
    while True:
        message = backlog.take()
        if message.HasField("summary"):
            deliver(message)
        backlog.acknowledge(message)


def _fill(service: Service, wanted: Wanted, cursor: Cursor, backlog: Backlog) -> None:
    """The way on from a lost place drops the backlog, so that is delivered before the error."""
    try:
        _follow(service, wanted, backlog)
    except TurnfoldError as error:
        backlog.fail(_explained(error, cursor), is_urgent=error.code not in LOST_PLACE_CODES)
    except Exception as error:
        backlog.fail(error, is_urgent=True)


def _follow(service: Service, wanted: Wanted, backlog: Backlog) -> NoReturn:
    token, has_answered, pauses = "", False, pauses_s(MAX_PAUSE_S)
    while True:
        is_connected = False
        try:
            running = service._replace(server=_address_of(service))
            token = token or backend_token(service)
            with connected_client(running, retry_s=0) as client:
                place = backlog.last_cursor()
                for message in client.watch_events(
                    token, cursor=place, heartbeats=True, **wanted._asdict()
                ):
                    if not is_connected:
                        logger.info("following the feed of %s", client.address)
                        has_answered = is_connected = True
                        pauses = pauses_s(MAX_PAUSE_S)
                    backlog.add(message)
        except TurnfoldError as error:
            # An address that has never answered is more likely wrong than away.
            has_answered = has_answered or bool(error.reason)
            if not (has_answered and error.code in PASSING_CODES):
                raise
            logger.warning("the feed is interrupted, reconnecting: %s", printable(str(error)))
        time.sleep(next(pauses))


def _address_of(service: Service) -> str:
    """Starts no service: one with no workers would hold the data folder for as long as we run."""
    folder = data_folder(service.data)
    if address := service.server or folder.announced("address"):
        return address
    message = f"no service is running on {folder.path}; start `turnfold up`, or give --server"
    raise TurnfoldError(message, StatusCode.UNAVAILABLE, "")


def _explained(error: TurnfoldError, cursor: Cursor) -> Exception:
    match error.code:
        case StatusCode.OUT_OF_RANGE:
            return cursor.unusable(
                "the cursor has expired (OUT_OF_RANGE): "
                "it is older than the service's --feed-keep-s"
            )
        case StatusCode.DATA_LOSS:
            return cursor.unusable(
                "the feed does not hold the cursor's place (DATA_LOSS): Redis has failed over "
                "or been restored, or the cursor is damaged"
            )
        case StatusCode.INVALID_ARGUMENT if cursor.file:
            return cursor.unusable(
                f"the cursor file {cursor.file} is damaged, or is another feed's or part's"
            )
        case StatusCode.UNAUTHENTICATED | StatusCode.PERMISSION_DENIED:
            return CommandError(f"the token is rejected; check TURNFOLD_BACKEND_TOKEN: {error}")
        case StatusCode.UNIMPLEMENTED:
            return CommandError(
                "that server has no feed; check that --server names Turnfold's gRPC port"
            )
    return error
