"""The log of acts: what has been done with the operator's token, by whom, and why."""

import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

from turnfold.v1 import match_service_pb2 as matches
from turnfold.v1 import operator_service_pb2 as pb
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.rules.text import as_game_name
from turnfold_service import validation
from turnfold_service.admin.erasure import SEAT
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import MalformedRequest, StoreError
from turnfold_service.log.labels import without_id
from turnfold_service.redis.clock import now_ms
from turnfold_service.redis.connection import write_request
from turnfold_service.schema.database import Database

ENTRY_ID = re.compile("[0-9]{1,15}-[0-9]{1,9}")

Reply = TypeVar("Reply")
Handler: TypeAlias = Callable[[Any, Principal], Awaitable[Reply]]

logger = logging.getLogger(__name__)


class Acts:
    """Keeps the log of acts, and serves ListActs."""

    def __init__(self, database: Database) -> None:
        self._connection = database.connection
        self._key, self._wait_key = database.keys.acts, database.keys.first.wait_key

    def logged(self, handler: Handler[Reply]) -> Handler[Reply]:
        """Return the handler with the operator's calls logged. The entry comes before the act."""

        async def log_and_handle(request: Any, caller: Principal) -> Reply:
            if "operator" not in caller.roles:
                return await handler(request, caller)
            act = _act_for(request)
            fields = "act", act.SerializeToString()
            entry_id = await self._connection.send(
                write_request("XADD", self._key, "*", *fields, wait_key=self._wait_key)
            )
            try:
                reply = await handler(request, caller)
            except RequestError as error:
                if not isinstance(error, StoreError):
                    with suppress(StoreError):
                        await self._connection.call("XDEL", self._key, entry_id)
                raise
            _say(act, getattr(request, "seat", None))
            return reply

        return log_and_handle

    async def list_acts(
        self, request: pb.ListActsRequest, caller: Principal
    ) -> pb.ListActsResponse:
        policy.authorise(caller, policy.INSPECT)
        size, before = validation.page_size(request.page_size), request.page_token.strip()
        if before and not ENTRY_ID.fullmatch(before):
            raise MalformedRequest("page_token is not one that ListActs gave")
        entries = await self._connection.call(
            "XREVRANGE", self._key, before or "+", "-", "COUNT", size + 1
        )
        return pb.ListActsResponse(
            acts=[pb.Act.FromString(fields[1]) for _, fields in entries[:size]],
            next_page_token=entries[size][0].decode() if len(entries) > size else "",
        )


def _act_for(request: Any) -> pb.Act:
    call = request.DESCRIPTOR.name.removesuffix("Request")
    act = pb.Act(time_ms=now_ms(), role="operator", call=call, detail=_detail_of(request))
    reason = request.note.reason or getattr(request, "reason", "")
    act.note.name = validation.name(request.note.name)
    act.note.reason = validation.reason(reason, is_needed=False)
    if hasattr(request, "match_id"):
        act.match_id = validation.match_id(request.match_id)
    elif player_id := validation.player_id(getattr(request, "player_id", "")):
        if seat := SEAT.fullmatch(player_id):
            act.match_id, act.detail = seat[1].lower(), f"the names of seat {seat[2]}"
        else:
            act.note.reason = without_id(act.note.reason, player_id)
    return act


def _detail_of(request: object) -> str:
    match request:
        case matches.EndMatchRequest() if request.forfeits:
            return f"forfeit of seat {', '.join(map(str, sorted(set(request.forfeits))[:100]))}"
        case matches.EndMatchRequest():
            return "a draw" if request.draw else "no result"
        case matches.AdjustClockRequest():
            return f"{request.add_s} s for seat {request.seat}"
        case pb.ReissueTokenRequest():
            return f"seat {request.seat}"
        case pb.SetDefaultRulesRequest():
            return f"version {request.rules_version} of {as_game_name(request.game)[:40]}"
    return ""


def _say(act: pb.Act, seat: int | None) -> None:
    """Put the act into the server's log too, which whoever has only Redis cannot change."""
    match_id, note = act.match_id, act.note
    what = ", ".join(filter(None, (act.call, match_id and f"match {match_id}", act.detail)))
    about = {"match_id": match_id or None, "seat": seat}
    logger.info("the %s %r: %s; reason %r", act.role, note.name, what, note.reason, extra=about)
