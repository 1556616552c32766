"""Follows Turnfold's feed, and stores each event's effects together with its cursor."""

import asyncio
import logging
import sqlite3

from grpc import StatusCode

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED
from turnfold_client import AsyncClient, TurnfoldError

from . import notifications, ratings, tournaments

RETRY_PAUSE_S = 1
EFFECTS = {
    pb.EVENT_KIND_CREATED: [notifications.tell_the_invited],
    pb.EVENT_KIND_STARTED: [notifications.tell_the_movers],
    pb.EVENT_KIND_TURN_CHANGED: [notifications.tell_the_movers],
    pb.EVENT_KIND_OFFER_CHANGED: [notifications.tell_of_the_offer],
    pb.EVENT_KIND_ENDED: [ratings.rate, tournaments.score],
    pb.EVENT_KIND_DELETED: [notifications.forget],
}

logger = logging.getLogger(__name__)


async def follow(db: sqlite3.Connection, turnfold: AsyncClient) -> None:
    """Ends only if Turnfold rejects the token or the cursor."""
    while True:
        try:
            await _follow_or_catch_up(db, turnfold)
        except TurnfoldError as error:
            if error.code in (
                StatusCode.UNAUTHENTICATED,
                StatusCode.PERMISSION_DENIED,
                StatusCode.INVALID_ARGUMENT,
            ):
                raise
            logger.warning("the feed is interrupted: %s", error)
            await asyncio.sleep(RETRY_PAUSE_S)


def apply(db: sqlite3.Connection, message: pb.WatchEventsResponse) -> None:
    # One transaction: after a crash, both the effect and the cursor are stored, or neither.
    with db:
        # A heartbeat has no effect, and nor has a kind from a later release.
        for effect in EFFECTS.get(message.kind, ()):
            effect(db, message.summary)
        db.execute("UPDATE feed SET cursor = ?", (message.cursor,))


async def _follow_or_catch_up(db: sqlite3.Connection, turnfold: AsyncClient) -> None:
    (cursor,) = db.execute("SELECT cursor FROM feed").fetchone()
    try:
        # Heartbeats keep the cursor from expiring while nobody plays.
        async for message in turnfold.watch_events(cursor=cursor, heartbeats=True):
            apply(db, message)
            if message.kind in (pb.EVENT_KIND_ENDED, pb.EVENT_KIND_UNSPECIFIED):
                await tournaments.create_matches(db, turnfold)
    except TurnfoldError as error:
        if error.code not in (StatusCode.OUT_OF_RANGE, StatusCode.DATA_LOSS):
            raise
        logger.warning("%s: catching up from the list of matches", error)
        await _catch_up(db, turnfold)


async def _catch_up(db: sqlite3.Connection, turnfold: AsyncClient) -> None:
    """What the feed then repeats does no harm, since each effect ignores a repeat."""
    matches = [match async for match in turnfold.list_matches()]
    with db:
        for match in sorted(matches, key=lambda match: match.ended_ms):
            if match.status == MATCH_STATUS_FINISHED:
                ratings.rate(db, match)
                tournaments.score(db, match)
            else:
                # Redis may have lost an ending that was rated.
                ratings.take_back(db, match)
                notifications.tell_the_invited(db, match)
                notifications.tell_the_movers(db, match)
        db.execute("UPDATE feed SET cursor = ''")
