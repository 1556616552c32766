"""WatchMatch. A watcher pulls from the log at its own pace, so a slow one holds nobody up."""

from collections.abc import AsyncIterator

from turnfold.v1.match_service_pb2 import WatchMatchRequest, WatchMatchResponse
from turnfold_engine.match import Match
from turnfold_engine.views import event_view, match_view
from turnfold_service import fields, tokens
from turnfold_service.store.log import Log, history_lost
from turnfold_service.store.wakeups import Wakeups


class Watching:
    def __init__(self, log: Log, wakeups: Wakeups, heartbeat_ms: int) -> None:
        self._log = log
        self._wakeups = wakeups
        self._heartbeat_s = heartbeat_ms / 1000

    async def watch(
        self, request: WatchMatchRequest, token: str
    ) -> AsyncIterator[WatchMatchResponse]:
        after_hash = fields.after_hash(request.after_hash, request.after_seq)
        match_id = fields.match_id(request.match_id)
        head = await self._log.load(match_id)
        viewer = tokens.authorise_viewer(head, token)
        seen = await self._starting_point(head, request.after_seq, after_hash)
        # Listening starts before the first read, so no event can fall between the two.
        with self._wakeups.watching(match_id) as bell:
            while not (seen and seen.is_over):
                before, skipped_to = seen, None
                async for after in self._log.read(match_id, after=seen):
                    before, seen = seen, after
                    if request.latest_only:
                        skipped_to = after
                    else:
                        yield _update(before, after, viewer)
                if skipped_to:
                    yield _update(before, skipped_to, viewer)
                assert seen is not None
                bell.seen_hash = seen.hash
                while not seen.is_over and not await bell.wait(self._heartbeat_s):
                    yield WatchMatchResponse(seq=seen.seq)

    async def _starting_point(self, head: Match, after_seq: int, after_hash: str) -> Match | None:
        if after_seq == 0:
            return None
        if after_seq > head.seq and not after_hash:
            raise fields.malformed(f"after_seq is {after_seq}, but the last event is {head.seq}")
        start = head
        if after_seq < head.seq:
            async for start in self._log.read(head.id):
                if start.seq == after_seq:
                    break
        if start.seq != after_seq or after_hash not in ("", start.hash.hex()):
            raise history_lost(after_seq)
        return start


def _update(before: Match | None, after: Match, viewer: int | None) -> WatchMatchResponse:
    event = event_view(before, after, viewer)
    return WatchMatchResponse(seq=after.seq, event=event, view=match_view(after, viewer))
