"""ExportPlayer: all that is kept about one player, and nothing about anybody else."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass

from turnfold.v1 import operator_service_pb2 as pb
from turnfold_engine.match.events import Ended, Moved
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.rules.errors import RequestError
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import ArchiveUnavailable, MalformedRequest, StoreError
from turnfold_service.feed.player_lists import PlayerLists
from turnfold_service.feed.projector import Projector
from turnfold_service.log.labels import holds_id, without_id
from turnfold_service.log.reader import Log

WITHOUT_A_RESULT = "cancelled", "abandoned", "aborted", "ruled-void"


@dataclass
class PlayerExports:
    """Serves ExportPlayer."""

    _log: Log
    _player_lists: PlayerLists
    _projector: Projector

    async def export_player(
        self, request: pb.ExportPlayerRequest, caller: Principal
    ) -> AsyncGenerator[pb.ExportPlayerResponse]:
        policy.authorise(caller, policy.OPERATE)
        if not (player_id := validation.player_id(request.player_id)):
            raise MalformedRequest("player_id is missing")
        await self._projector.project_all()
        batches = self._player_lists.match_ids(self._log.people.digest_of(player_id))
        for match_id in sorted({match_id async for batch in batches for match_id in batch}):
            people = await self._log.people.read(match_id)
            part = _from_people(match_id, people, player_id)
            try:
                history = [match async for match in self._log.read(match_id)]
            except (StoreError, ArchiveUnavailable):
                raise
            except RequestError as error:
                part.problem = str(error)
            else:
                _add_from_log(part, history, people, player_id)
            yield part


def _from_people(match_id: str, people: People, player_id: str) -> pb.ExportPlayerResponse:
    persons = people.by_pseudonym.values()
    names = {one.name for one in persons if one.player_id == player_id and one.name}
    part = pb.ExportPlayerResponse(match_id=match_id, names=sorted(names))
    others = {text for one in persons for text in (one.player_id, one.name)}
    others |= {one.name for one in people.by_alias.values()}
    for key, value in people.labels.items():
        if holds_id(key, value, player_id):
            # The words round their ID may be about people who were never in the match.
            if value != player_id and without_id(value, player_id) != value:
                value = f"... {player_id} ..."
            for other in sorted(others - {"", player_id, *names}, key=len, reverse=True):
                key, value = without_id(key, other), without_id(value, other)
            part.labels[key] = value
    return part


def _add_from_log(
    part: pb.ExportPlayerResponse, history: Sequence[Match], people: People, player_id: str
) -> None:
    last, seat = history[-1], None
    part.game, part.created_ms = last.game.name, last.created.time_ms
    for match in history:
        # A seat may have been somebody else's before, and may be again.
        had, seat, event = seat, people.seat_of(match, player_id), match.event
        is_a_stand_ins = isinstance(event, Moved) and event.by != "person"
        if getattr(event, "seat", None) in {had, seat} - {None} and not is_a_stand_ins:
            kind, move = str(event.__struct_config__.tag), getattr(event, "move", "")
            part.events.add(seq=event.seq, time_ms=event.time_ms, type=kind, move=move)
    if isinstance(end := last.event, Ended):
        part.ended_ms, part.end_reason = end.time_ms, end.reason
    if seat is not None:
        part.seat = seat
        if isinstance(end, Ended):
            part.result = _result(end, seat)
            if end.scores:
                part.score = end.scores[seat]


def _result(end: Ended, seat: int) -> str:
    if end.winners:
        return "won" if seat in end.winners else "lost"
    return "none" if end.reason in WITHOUT_A_RESULT else "drew"
