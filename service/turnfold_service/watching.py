"""WatchMatch. A watcher pulls from the log at its own pace, so a slow one holds nobody up."""

from collections.abc import AsyncIterator

from turnfold.v1.match_service_pb2 import WatchMatchRequest, WatchMatchResponse
from turnfold_engine.match import Match
from turnfold_engine.views import event_view, match_view
from turnfold_service import fields, tokens
from turnfold_service.settings import Settings
from turnfold_service.signing import signed_receipt
from turnfold_service.store.log import Log, history_lost
from turnfold_service.store.wakeups import Wakeups


class Watching:
    def __init__(self, log: Log, wakeups: Wakeups, settings: Settings) -> None:
        self._log = log
        self._wakeups = wakeups
        self._heartbeat_s = settings.heartbeat_ms / 1000
        self._signing_key = settings.signing_key

    async def watch(
        self, request: WatchMatchRequest, token: str
    ) -> AsyncIterator[WatchMatchResponse]:
        after_hash = fields.after_hash(request.after_hash, request.after_seq)
        match_id = fields.match_id(request.match_id)
        head = await self._log.load(match_id)
        viewer = tokens.authorise_viewer(head, token)
        seen = await self._starting_point(head, request.after_seq, after_hash)

        def update(before: Match | None, after: Match) -> WatchMatchResponse:
            return WatchMatchResponse(
                seq=after.seq,
                event=event_view(before, after, viewer),
                view=match_view(after, viewer),
                receipt=signed_receipt(self._signing_key, after) if request.with_receipt else None,
            )

        # Listening starts before the first read, so no event can fall between the two.
        with self._wakeups.watching(match_id) as bell:
            while not (seen and seen.is_over):
                before, skipped_to = seen, None
                async for after in self._log.read(match_id, after=seen):
                    before, seen = seen, after
                    if request.latest_only:
                        skipped_to = after
                    else:
                        yield update(before, after)
                if skipped_to:
                    yield update(before, skipped_to)
                assert seen is not None
                bell.seen_hash = seen.hash
                while not seen.is_over and not await bell.wait(self._heartbeat_s):
                    yield WatchMatchResponse(seq=seen.seq)

    async def _starting_point(self, head: Match, after_seq: int, after_hash: str) -> Match | None:
        if after_seq == 0:
            return None
        if after_seq > head.seq and not after_hash:
            raise fields.malformed(f"after_seq is {after_seq}, but the last event is {head.seq}")
        start = await self._log.earlier(head, after_seq)
        if after_hash not in ("", start.hash.hex()):
            raise history_lost(after_seq)
        return start
